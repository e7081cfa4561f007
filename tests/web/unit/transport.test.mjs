import assert from "node:assert/strict";
import { test } from "node:test";

import { TableClient } from "../../../src/fateline/web/transport/table.js";
import { Ticker } from "../../../src/fateline/web/transport/ticker.js";
import { TraceFeed } from "../../../src/fateline/web/transport/traces.js";
import { ADA, bootstrap, fakePorts, FakeTimers, said, settled, snapshot } from "./support.mjs";

function table() {
  const ports = fakePorts();
  const troubles = [];
  const lost = (seen) => troubles.push(`lost ${seen}`);
  const listener = { changed() {}, frame() {}, read() {}, lost, onProblem: ({ code }) => troubles.push(code) };
  const client = new TableClient(ports.api, bootstrap(), listener);
  client.connection.open();
  const named = (name) => ports.requests.filter((request) => request.name === name);
  return { ...ports, client, troubles, named, socket: () => ports.sockets.at(-1) };
}

async function waitAfterLoss({ timers, sockets, socket }) {
  const [lostAt, count] = [timers.time, sockets.length];
  socket().handlers.close(1006);
  while (sockets.length === count) await timers.pass(250);
  return socket().at - lostAt;
}

test("the wait to reconnect doubles from 1 s to 30 s, and ready resets it but open does not", async () => {
  const at = table();
  const waits = [];
  for (let attempt = 0; attempt < 7; attempt++) {
    at.socket().handlers.open();
    waits.push(await waitAfterLoss(at));
  }
  assert.deepEqual(waits, [1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
  at.socket().ready();
  assert.equal(await waitAfterLoss(at), 1000);
  at.timers.chance = 0.5;
  assert.equal(await waitAfterLoss(at), 1750);
});

test("a socket that never gets ready, or stops answering pings, is replaced", async () => {
  const { timers, sockets, socket, client } = table();
  await timers.pass(11_000);
  assert.deepEqual([sockets.length, sockets[0].closed], [2, true]);
  socket().ready();
  for (let pings = 1; pings <= 3; pings++) {
    await timers.pass(30_000);
    assert.equal(socket().sent.filter(({ type }) => type === "play.ping").length, pings);
    socket().hear("pong", {});
  }
  assert.equal(client.state.link, "live");
  await timers.pass(40_000);
  assert.deepEqual([client.state.link, sockets[1].closed], ["lost", true]);
});

test("a new socket resumes after the last entry that a socket delivered", async () => {
  const at = table();
  at.socket().ready();
  at.socket().hear("entry", said(1));
  at.client.say("Line 3", "mine");
  await settled();
  await at.named("chat")[0].answer({ entry: said(3, ADA, "mine") });
  await waitAfterLoss(at);
  at.socket().ready();
  assert.equal(at.socket().sent[0].payload.lastSeq, 1);
  for (const entry of [said(2), said(3, ADA, "mine")]) at.socket().hear("entry", entry);
  assert.deepEqual([at.client.state.entries.map(({ seq }) => seq), at.client.state.unsent], [[1, 2, 3], []]);
});

test("resync bootstraps again, even to an older stamp, before it reconnects", async () => {
  const { client, sockets, socket, named } = table();
  socket().hear("resync", {});
  assert.equal(sockets.length, 1);
  await named("bootstrap")[0].answer(bootstrap({ seq: 900, snapshot: snapshot({ stamp: 0 }) }));
  socket().handlers.open();
  assert.deepEqual([client.state.snapshot.stamp, socket().sent[0].payload.lastSeq], [0, 900]);
});

test("someone who is removed or signed out stops reconnecting, however they learn of it", async () => {
  const ways = [
    ["removed", ({ socket }) => socket().handlers.close(4404)],
    ["signed_out", ({ socket }) => socket().handlers.close(4401)],
    ["removed", ({ socket, named }) => (socket().handlers.close(1006), named("history")[0].refuse(404, "not_found"))],
  ];
  for (const [link, happen] of ways) {
    const at = table();
    await happen(at);
    await at.timers.pass(100_000);
    assert.deepEqual([at.client.state.link, at.sockets.length], [link, 1]);
  }
});

test("kept parts come from the socket's last snapshot, even one that was too old to show", async () => {
  const { client, socket, named } = table();
  const scene = (stamp, kindView, kept) => socket().hear("scene", { snapshot: snapshot({ stamp, kindView }), kept });
  socket().ready(snapshot({ kindView: { catalog: "first", map: { scenery: "trees", width: 1 } } }));
  client.act("build");
  await settled();
  await named("act")[0].answer({ seq: 2, snapshot: snapshot({ stamp: 5, kindView: { catalog: "by HTTP" } }) });
  scene(4, { catalog: "second", map: { width: 2 } }, ["map.scenery"]);
  assert.equal(client.state.snapshot.stamp, 5);
  scene(6, { map: { width: 3 } }, ["catalog", "map.scenery"]);
  assert.deepEqual(client.state.snapshot.scene.view.kindView, {
    catalog: "second",
    map: { scenery: "trees", width: 3 },
  });
});

test("a move whose reply is lost or rate-limited is sent again unchanged", async () => {
  const { client, named, timers, troubles } = table();
  const reply = client.act("sail");
  await settled();
  await named("act")[0].lose();
  await timers.pass(250);
  await named("act")[1].refuse(429, "rate_limited", { retryable: true });
  await timers.pass(500);
  await named("act")[2].answer({ ok: true, seq: 2, snapshot: snapshot({ stamp: 2 }) });
  assert.equal(new Set(named("act").map(({ body }) => JSON.stringify(body))).size, 1);
  assert.deepEqual([(await reply).ok, client.screenState.busy, troubles], [true, false, []]);
});

test("a write that is not safe to repeat is not repeated", async () => {
  const { client, named, timers, troubles } = table();
  const saved = client.call("save", { body: {} });
  await named("save")[0].lose();
  await timers.pass(60_000);
  assert.deepEqual([await saved, named("save").length, troubles], [null, 1, ["unreachable"]]);
});

test("quick moves follow one another, but never follow someone else's", async () => {
  const { client, named, timers, troubles } = table();
  for (const action of ["one", "two", "three"]) client.act(action);
  await settled();
  await named("act")[0].answer({ seq: 2, snapshot: snapshot({ stamp: 2, sceneSeq: 2 }) });
  await named("act")[1].refuse(409, "stale_scene", { snapshot: snapshot({ stamp: 3, sceneSeq: 3 }) });
  await timers.pass(5000);
  assert.deepEqual(
    named("act").map(({ body }) => body.sceneSeq),
    [1, 2, 2],
  );
  assert.deepEqual([client.state.snapshot.sceneSeq, troubles], [3, ["lost 2"]]);
});

test("a move that was played after someone else's does not make theirs count as read", async () => {
  const { client, named, timers } = table();
  client.act("add");
  client.act("end");
  await settled();
  await named("act")[0].answer({ seq: 3, playedOn: 2, snapshot: snapshot({ stamp: 3, sceneSeq: 3 }) });
  await named("act")[1].refuse(409, "stale_scene");
  client.reading.drawn(2);
  await timers.pass(1500);
  client.act("end");
  await settled();
  assert.deepEqual(
    named("act").map(({ body }) => body.sceneSeq),
    [1, 1, 3],
  );
});

test("chat keeps its order through an outage of any length, and a refused line holds up no other", async () => {
  const { client, named, socket, timers, troubles } = table();
  client.say("One");
  client.say("Two");
  for (let second = 0; second < 120; second += 5) {
    await named("chat").at(-1).lose();
    await timers.pass(5000);
  }
  assert.deepEqual([client.state.unsent.map(({ failed }) => failed), troubles], [[true, false], ["unreachable"]]);
  assert.deepEqual([...new Set(named("chat").map(({ body }) => body.body))], ["One"]);
  socket().ready();
  client.say("Three");
  const first = named("chat").length - 1;
  await named("chat")
    .at(-1)
    .answer({ entry: said(1, ADA) });
  await named("chat").at(-1).refuse(400, "invalid_request");
  assert.deepEqual(
    named("chat")
      .slice(first)
      .map(({ body }) => body.body),
    ["One", "Two", "Three"],
  );
});

test("chat that waits is still sent after its page is left, and before what is said on coming back", async () => {
  const { api, client, named, timers, troubles } = table();
  client.say("One");
  client.say("Two");
  client.close();
  await named("chat")[0].lose();
  await timers.pass(250);
  await named("chat")[1].answer({ entry: said(1, ADA) });
  const back = new TableClient(api, bootstrap(), client.listener);
  back.say("Three");
  assert.deepEqual(
    back.state.unsent.map(({ body }) => body),
    ["Two", "Three"],
  );
  back.close();
  await named("chat")[2].answer({ entry: said(2, ADA) });
  await named("chat")[3].refuse(409, "table_closed");
  const sent = named("chat").map(({ body }) => body.body);
  assert.deepEqual([sent, troubles], [["One", "One", "Two", "Three"], ["unsent"]]);
});

test("for 1.2 s after someone else starts or stops the clock, the toggle only says who came first", async () => {
  const { client, named, socket, timers } = table();
  const told = [];
  client.listener.onProblem = ({ message }) => told.push(message);
  socket().ready();
  let stamp = 1;
  const becomes = (speed, driverId, clockId) =>
    socket().hear("scene", { snapshot: snapshot({ stamp: ++stamp, clock: { speed, driverId, clockId } }), kept: [] });
  for (const speed of [5, 0]) {
    becomes(speed, "bo", "theirs");
    await timers.pass(1199);
    client.toggleClock(5);
  }
  assert.deepEqual([told, named("set_clock")], [["Bo started the clock first.", "Bo paused the clock first."], []]);
  await timers.pass(1);
  client.toggleClock(5);
  becomes(5, "ada", named("set_clock")[0].body.clockId);
  client.toggleClock(5);
  assert.deepEqual(
    named("set_clock").map(({ body }) => body.speed),
    [5, 0],
  );
});

test("typing is renewed before it lapses, and not at every key", async () => {
  const { client, socket, timers } = table();
  socket().ready();
  client.typing(false);
  for (let key = 0; key < 40; key++) {
    client.typing(true);
    await timers.pass(100);
  }
  client.typing(false);
  assert.deepEqual(
    socket()
      .sent.slice(1)
      .map(({ payload }) => payload.active),
    [true, true, true, false],
  );
});

test("a page ticks only while it holds the clock and its socket", async () => {
  const { client, socket, named, timers } = table();
  socket().ready();
  const { clockId } = socket().sent[0].payload;
  const clock = (stamp, id) =>
    socket().hear("scene", { snapshot: snapshot({ stamp, clock: { speed: 10, clockId: id } }), kept: [] });
  clock(2, "another page");
  await timers.pass(1000);
  assert.equal(named("tick").length, 0);
  clock(3, clockId);
  await timers.pass(1000);
  assert.deepEqual(
    named("tick").map(({ body }) => body),
    [{ clockId, ticks: 1 }],
  );
  socket().handlers.close(1006);
  await named("tick")[0].lose();
  await timers.pass(900);
  assert.deepEqual([named("tick").length, client.screenState.driving], [1, false]);
});

test("a clock that has run out of space says so and pauses", async () => {
  const { socket, named, timers, troubles } = table();
  socket().ready();
  const { clockId } = socket().sent[0].payload;
  socket().hear("scene", { snapshot: snapshot({ stamp: 2, clock: { speed: 10, clockId } }), kept: [] });
  await timers.pass(100);
  await named("tick")[0].refuse(409, "host_out_of_space");
  assert.deepEqual([troubles, named("set_clock")[0].body.speed], [["host_out_of_space"], 0]);
});

test("ticks keep their rate under the request limit and a slow server, and a sleep is not made up", async () => {
  for (const [speed, delay] of [
    [1, 0],
    [10, 0],
    [30, 0],
    [100, 0],
    [10, 330],
  ]) {
    const timers = new FakeTimers();
    const posts = [];
    const ticker = new Ticker(timers, (ticks) => new Promise((done) => (posts.push(ticks), timers.after(delay, done))));
    ticker.run(speed);
    await timers.pass(10_000);
    const total = posts.reduce((sum, ticks) => sum + ticks);
    assert.ok(total <= speed * 10 && total >= speed * 9.6 && posts.length < 300, `${total} in ${posts.length}`);
    timers.time += 3_600_000;
    await timers.pass(1000);
    assert.ok(Math.max(...posts) <= speed);
  }
});

test("a gap in a trace is fetched, and fetched again if more is missed meanwhile", async () => {
  const { client, named } = table();
  const feed = new TraceFeed(client, () => {});
  const trace = (...numbers) => ({
    turn: { id: "turn", status: "running" },
    entries: numbers.map((number) => ({ number })),
  });
  feed.receive(trace(1));
  assert.equal(named("get_ai_turn").length, 0);
  feed.receive(trace(3));
  feed.receive(trace(5));
  await named("get_ai_turn")[0].answer(trace(1, 2, 3));
  await named("get_ai_turn")[1].answer(trace(1, 2, 3, 4, 5));
  assert.deepEqual([feed.traces, named("get_ai_turn").length], [[trace(1, 2, 3, 4, 5)], 2]);
});

test("a page's own lines do not make its log grow without end", async () => {
  const at = table();
  at.socket().ready();
  for (let seq = 1; seq <= 310; seq++) {
    at.client.say("Hello", `line-${seq}`);
    await settled();
    await at.requests.at(-1).answer({ entry: said(seq, ADA) });
    at.socket().hear("entry", said(seq, ADA));
  }
  assert.deepEqual([at.client.state.entries.length, at.client.state.hasOlder], [300, true]);
});
