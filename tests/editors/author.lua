-- Does in Neovim what an author would, through its own client, and writes down what it saw.

local M = {}
local PATIENCE = 30000

function M.wait_for(what, condition)
  local found
  assert(vim.wait(PATIENCE, function() found = condition() return found end, 10), "never saw " .. what)
  return found
end

local function client()
  return select(2, next(vim.lsp.get_clients and vim.lsp.get_clients({ bufnr = 0 }) or vim.lsp.buf_get_clients(0)))
end

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, client().offset_encoding)
  return select(2, next(vim.lsp.buf_request_sync(0, method, params, PATIENCE))).result
end

function M.open(file)
  -- Neovim holds a buffer's edits back for a moment, and this is quicker than any author. A question sends them.
  if client() then ask("textDocument/definition") end
  vim.cmd((vim.fn.bufloaded(file) == 1 and "buffer " or "edit ") .. vim.fn.fnameescape(file))
  M.wait_for("the server", function() return client() and client().initialized end)
end

function M.text(file)
  return table.concat(vim.api.nvim_buf_get_lines(vim.fn.bufnr(file), 0, -1, false), "\n") .. "\n"
end

-- Puts the cursor on the last character of the first match.
function M.go(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V\\C" .. text, "ce") > 0, "no " .. text)
end

function M.replace(old, new)
  M.go(old)
  vim.cmd("substitute/\\V\\C" .. old .. "/" .. new .. "/")
end

function M.diagnostic(code)
  local found = M.wait_for(code, function()
    local marked = vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })
    return vim.tbl_filter(function(each) return vim.startswith(each.code, code) end, marked)[1]
  end)
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  return { message = found.message, text = vim.api.nvim_get_current_line():sub(found.col + 1, found.end_col) }
end

function M.quick_fix()
  local before, title = vim.b.changedtick, nil
  vim.ui.select = function(items, options, choose)
    title = options.format_item(items[1])
    choose(items[1], 1)
  end
  vim.lsp.buf.code_action()
  M.wait_for("a fix", function() return vim.b.changedtick ~= before end)
  return title
end

function M.definition()
  local before = vim.api.nvim_get_current_buf()
  vim.lsp.buf.definition()
  M.wait_for("another file", function() return vim.api.nvim_get_current_buf() ~= before end)
  return { file = vim.fn.expand("%:t"), from = vim.api.nvim_get_current_line():sub(vim.fn.col(".")) }
end

function M.rename(name)
  local before = vim.b.changedtick
  vim.lsp.buf.rename(name)
  M.wait_for("a rename", function() return vim.b.changedtick ~= before end)
end

function M.hover()
  vim.lsp.buf.hover()
  local window = M.wait_for("a hover", function() return vim.api.nvim_list_wins()[2] end)
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
  vim.api.nvim_win_close(window, true)
  return table.concat(lines, "\n")
end

-- What the menu would offer before the character under the cursor.
function M.completions()
  local result = ask("textDocument/completion")
  return vim.tbl_map(function(each) return each.label end, result.items or result)
end

function M.run(steps)
  local seen = {}
  local _, failure = xpcall(function() steps(M, seen) end, debug.traceback)
  seen.failure = failure
  vim.fn.writefile({ vim.fn.json_encode(seen) }, vim.env.SEEN)
  vim.cmd("qall!")
end

return M
