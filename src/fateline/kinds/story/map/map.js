"use strict";

const WIDTH = 180, HEIGHT = 58, READABLE = 0.85, FAR = 0.3, MOST_MATCHES = 30;
const byId = (id) => document.getElementById(id);
const story = JSON.parse(byId("story").textContent);
const boxes = new Map(story.boxes.map(([box, x, y]) => [box.id, { ...box, x, y }]));
const routes = new Map(story.routes.map(([name, seed, last]) => [name, { seed, last }]));
const arrows = new Map();
const map = byId("map"), overview = byId("overview");
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const pair = (from, to) => JSON.stringify([from, to]);

function tag(name, ...children) {
  const element = document.createElement(name);
  element.append(...children.filter(Boolean));
  return element;
}

function shape(parent, name, attributes, text = "") {
  const element = document.createElementNS(map.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function item(action, ...children) {
  const button = tag("button", ...children);
  button.onclick = action;
  return tag("li", button);
}

const note = (text) => text && tag("small", text);

// Drawing

const ruler = document.createElement("canvas").getContext("2d");

/** The start of a text that fits a box, and the rest. */
function fitted(text, font, isLast) {
  ruler.font = `${font} system-ui, sans-serif`;
  const letters = [...text.slice(0, 80)], fits = () => ruler.measureText(letters.join("")).width < WIDTH - 22;
  if (fits()) return [text, ""];
  letters.length = Math.min(letters.length, 44);
  while (!fits()) letters.pop();
  const start = letters.join(""), cut = isLast || !start.includes(" ") ? start.length : start.lastIndexOf(" ");
  return [start.slice(0, cut) + (isLast ? "…" : ""), text.slice(cut).trim()];
}

/** An id that fits a box. Ids such as knot.stitch.label differ at their ends, so those lose their beginnings. */
function shortName(id) {
  const parts = id.split(".").slice(-8), font = "600 13px";
  let name = id;
  while (parts.length > 1 && fitted(name, font, false)[1]) {
    parts.shift();
    name = `…${parts.join(".")}`;
  }
  return fitted(name, font, true)[0];
}

function drawBox(box) {
  const classes = `${box.kind} ${box.status}`, corner = { x: -WIDTH / 2, y: -HEIGHT / 2, width: WIDTH, height: HEIGHT };
  const group = shape(byId("boxes"), "g", { class: `box ${classes}`, transform: `translate(${box.x} ${box.y})` });
  group.dataset.id = box.id;
  group.style.setProperty("--heat", Math.sqrt(box.heat ?? 0));
  shape(group, "rect", { ...corner, rx: box.kind === "choice" ? 4 : box.kind === "ending" ? 26 : 14 });
  shape(group, "title", {}, box.id);
  const conditions = box.ways.filter((way) => way.needs).map((way) => `if ${way.needs}`);
  const words = box.text || (box.kind === "choice" ? box.ways.map((way) => way.label) : conditions).join(" / ");
  const [first, rest] = fitted(words.replace(/\s+/g, " "), "11px", false);
  shape(group, "text", { class: "name", y: -10 }, shortName(box.ending ?? box.id));
  shape(group, "text", { y: 6 }, first);
  shape(group, "text", { y: 20 }, fitted(rest, "11px", true)[0]);
  shape(group, "text", { class: "share", x: WIDTH / 2, y: -HEIGHT / 2 - 4 }, percent(box.heat ?? 0));
  const dot = shape(byId("dots"), "rect", { ...corner, x: box.x + corner.x, y: box.y + corner.y, class: classes });
  box.shapes = [group, dot];
}

function curve(from, to, bends) {
  if (from === to) return `M${from.x + WIDTH / 2} ${from.y + 12}c34 14 34 -38 0 -24`;
  // Arrows that point up keep to one side, so that they don't lie on those that point down.
  const down = to.y > from.y ? 1 : -1, side = down > 0 ? 0 : 12, reach = (down * HEIGHT) / 2;
  const port = (box, [x]) => box.x + 3 * side + Math.max(-50, Math.min(50, (x - box.x) / 6));
  const points = [
    [port(from, bends[0] ?? [to.x]), from.y + reach],
    ...bends.flatMap(([x, y]) => [[x + side, y - reach], [x + side, y + reach]]),
    [port(to, bends.at(-1) ?? [from.x]), to.y - reach],
  ];
  const steps = points.slice(1).map(([x, y], index) => {
    const [lastX, lastY] = points[index], middle = (lastY + y) / 2;
    return `C${lastX} ${middle} ${x} ${middle - 6 * down} ${x} ${y}`;
  });
  return `M${points[0].join(" ")}${steps.join("")}`;
}

const wayText = (way) => [way.label, way.needs && `if ${way.needs}`].filter(Boolean).join(", ") || `on to ${way.to}`;

function drawArrow([from, to, bends]) {
  const source = boxes.get(from), target = boxes.get(to), ways = source.ways.filter((way) => way.to === to);
  const status = ways.every((way) => way.status) ? ways[0].status : "", gated = ways.every((way) => way.needs);
  const path = shape(byId("arrows"), "path", { class: `arrow ${status} ${gated ? "gated" : ""}`, d: curve(source, target, bends) });
  const heat = ways.reduce((sum, way) => sum + (way.heat ?? 1), 0);
  path.style.setProperty("--heat", Math.min(heat, source.heat ?? 0, target.heat ?? 0));
  shape(path, "title", {}, ways.map(wayText).join("\n"));
  arrows.set(pair(from, to), path);
}

// Looking around

let camera = { x: 0, y: 0, zoom: 1 };

function look(x, y, zoom) {
  camera = { x, y, zoom: Math.max(0.001, Math.min(3, zoom)) };
  const width = map.clientWidth / camera.zoom, height = map.clientHeight / camera.zoom;
  const frame = { x: x - width / 2, y: y - height / 2, width, height };
  byId("view").setAttribute("transform", `scale(${camera.zoom}) translate(${-frame.x} ${-frame.y})`);
  map.classList.toggle("far", camera.zoom < FAR);
  for (const [key, value] of Object.entries(frame)) byId("frame").setAttribute(key, value);
}

function zoomBy(factor, about) {
  const area = map.getBoundingClientRect(), zoom = Math.min(3, camera.zoom * factor), shift = 1 / camera.zoom - 1 / zoom;
  const dx = about ? about.clientX - area.x - area.width / 2 : 0, dy = about ? about.clientY - area.y - area.height / 2 : 0;
  look(camera.x + dx * shift, camera.y + dy * shift, zoom);
}

const pan = (dx, dy) => look(camera.x + dx / camera.zoom, camera.y + dy / camera.zoom, camera.zoom);

function fit() {
  const { x, y, width, height } = byId("view").getBBox();
  look(x + width / 2, y + height / 2, Math.min(1, (map.clientWidth - 40) / width, (map.clientHeight - 110) / height));
}

function home() {
  fit();
  const start = boxes.get(story.start);
  if (camera.zoom < READABLE) look(start.x, start.y + (map.clientHeight / 2 - 100) / READABLE, READABLE);
}

function listen() {
  const pointers = new Map(), spread = ([one, other]) => Math.hypot(one.x - other.x, one.y - other.y);
  let dragged = 0;
  map.onpointerdown = (event) => {
    pointers.set(event.pointerId, event);
    dragged = 0;
  };
  window.onpointerup = window.onpointercancel = (event) => pointers.delete(event.pointerId);
  window.onpointermove = (event) => {
    const last = pointers.get(event.pointerId), before = pointers.size === 2 && spread(pointers.values());
    if (!last) return;
    pointers.set(event.pointerId, event);
    dragged += spread([last, event]);
    if (before) zoomBy(spread(pointers.values()) / before, event);
    else pan(last.x - event.x, last.y - event.y);
  };
  map.onclick = (event) => dragged < 5 && choose(event.target.closest(".box")?.dataset.id);
  map.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
  }, { passive: false });
  const steps = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] };
  map.onkeydown = ({ key }) => {
    if (key in steps) pan(...steps[key]);
    else if ("+=-".includes(key)) zoomBy(key === "-" ? 0.8 : 1.25);
    else if (key === "Escape") choose();
  };
  overview.onpointerdown = overview.onpointermove = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(overview.getScreenCTM().inverse());
    if (event.buttons) look(x, y, camera.zoom);
  };
  byId("zoom-in").onclick = () => zoomBy(1.4);
  byId("zoom-out").onclick = () => zoomBy(1 / 1.4);
  byId("fit").onclick = fit;
  byId("home").onclick = home;
  byId("heat").onchange = ({ target }) => map.classList.toggle("heat", target.checked);
  byId("search").oninput = ({ target }) => search(target.value.trim().toLowerCase());
  window.onresize = () => pan(0, 0);
}

// Choosing

function focus(id) {
  look(boxes.get(id).x, boxes.get(id).y, Math.max(camera.zoom, READABLE));
}

function mark(chosen, ...details) {
  for (const each of document.querySelectorAll(".chosen")) each.classList.remove("chosen");
  for (const id of chosen) boxes.get(id).shapes[0].classList.add("chosen");
  byId("detail").replaceChildren(...details.filter(Boolean));
}

/** Light up a route, or none. Returns its last box and its steps in words. */
function trace(name) {
  for (const each of document.querySelectorAll(".on")) each.classList.remove("on");
  const route = routes.get(name), moves = [], list = tag("ol");
  map.classList.toggle("routed", Boolean(route));
  if (!route) return {};
  for (let at = route.last; at !== null; at = story.moves[at][0]) moves.push(story.moves[at]);
  let last;
  for (const [, choice, entered] of moves.reverse()) {
    const menu = last;
    if (choice !== null) list.append(item(() => focus(menu), boxes.get(menu).ways.find((way) => way.choice === choice).label));
    for (const id of entered) {
      for (const each of [...boxes.get(id).shapes, arrows.get(pair(last, id))]) each?.classList.add("on");
      last = id;
    }
  }
  const dice = route.seed === null ? "needs rare rolls" : `seed ${route.seed}`;
  return { last, words: tag("div", tag("h2", "Route"), note(`${name}, ${dice}`), list) };
}

function choose(id) {
  const box = boxes.get(id), { words } = trace(box && `node:${id}`);
  if (!box) return mark([]);
  const seen = (each) => each.heat !== undefined && `${percent(each.heat)} of games`;
  const facts = (...parts) => note(parts.filter(Boolean).join(" · "));
  const ways = box.ways.map((way) => item(() => visit(way.to), `→ ${wayText(way)}`, facts(way.status, seen(way))));
  const about = facts(box.outcome ?? box.kind, box.status !== "fine" && box.status, seen(box), box.source);
  mark([id], tag("h2", id), about, tag("p", box.text), tag("ul", ...ways), words);
}

function visit(id) {
  choose(id);
  focus(id);
}

function showRoute(name, chosen = [], ...details) {
  const { last, words } = trace(name), centre = last ?? chosen[0];
  mark(last ? [last, ...chosen] : chosen, ...details, words);
  if (centre !== undefined) focus(centre);
}

function search(words) {
  const has = (box) => [box.id, box.text, ...box.ways.map((way) => way.label)].some((text) => text.toLowerCase().includes(words));
  const found = words ? [...boxes.values()].filter(has).slice(0, MOST_MATCHES) : [];
  byId("matches").replaceChildren(...found.map((box) => item(() => visit(box.id), box.id, note(box.text.slice(0, 80)))));
}

function fillSidebar() {
  byId("summary").textContent = story.summary + (story.games ? ` Heat is from ${story.games} random games.` : "");
  byId("heat-switch").hidden = !story.games;
  byId("findings").firstChild.textContent = story.findings.length ? `Findings (${story.findings.length})` : "No findings";
  for (const finding of story.findings) {
    const show = () => showRoute(finding.route, finding.boxes, tag("p", finding.message), ...finding.notes.map(note));
    byId("findings").lastChild.append(item(show, finding.message, note(finding.source)));
  }
  for (const name of [...routes.keys()].filter((name) => !/^(node|choice):/.test(name))) {
    byId("routes").lastChild.append(item(() => showRoute(name), name));
  }
}

function sizeOverview() {
  const { x, y, width, height } = byId("view").getBBox(), scale = Math.min(180 / width, 360 / height);
  overview.setAttribute("viewBox", `${x - WIDTH} ${y - HEIGHT} ${width + 2 * WIDTH} ${height + 2 * HEIGHT}`);
  overview.setAttribute("width", Math.max(60, width * scale));
  overview.setAttribute("height", Math.max(60, height * scale));
}

boxes.forEach(drawBox);
story.arrows.forEach(drawArrow);
fillSidebar();
sizeOverview();
listen();
home();
