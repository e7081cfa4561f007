// A clock that moves only when told, and a backend whose every answer the test gives.

import { Api } from "../../../src/fateline/web/transport/api.js";

export const settled = () => new Promise((resolve) => setImmediate(resolve));

export class FakeTimers {
  time = 0;
  chance = 0;
  #due = new Set();

  now = () => this.time;
  random = () => this.chance;

  after(milliseconds, run) {
    const timer = { at: this.time + milliseconds, run };
    this.#due.add(timer);
    return () => this.#due.delete(timer);
  }

  async pass(milliseconds) {
    const end = this.time + milliseconds;
    for (;;) {
      await settled();
      const next = [...this.#due].sort((one, other) => one.at - other.at)[0];
      if (!next || next.at > end) break;
      this.#due.delete(next);
      this.time = Math.max(this.time, next.at);
      next.run();
    }
    this.time = Math.max(this.time, end);
  }
}

export function fakePorts() {
  const timers = new FakeTimers();
  const [requests, sockets] = [[], []];
  const backend = {
    request: (name, call) =>
      new Promise((resolve, reject) => {
        const answer = (body) => (resolve({ status: 200, body }), settled());
        const refuse = (status, code, { retryable = false, snapshot = null } = {}) => (
          resolve({ status, body: { error: { code, message: code, retryable }, snapshot } }),
          settled()
        );
        requests.push({ name, ...call, answer, refuse, lose: () => (reject(new Error("lost")), settled()) });
      }),
    connect(url, handlers) {
      const socket = { at: timers.time, sent: [], closed: false, handlers };
      socket.hear = (type, payload) => handlers.frame({ type: `play.${type}`, payload });
      socket.ready = (shown = snapshot(), seq = 0) => {
        handlers.open();
        socket.hear("ready", { snapshot: shown, seq, limits: LIMITS, watch: null });
      };
      sockets.push(socket);
      return { send: (frame) => socket.sent.push(frame), close: () => (socket.closed = true) };
    },
  };
  const ports = { backend, timers, preferences: { get: () => null } };
  return { ...ports, requests, sockets, api: new Api(ports) };
}

export const LIMITS = { connectSeconds: 10, pingSeconds: 30, typingSeconds: 3 };
export const ADA = { id: "ada", name: "Ada", role: "owner", runs: [] };
export const BO = { id: "bo", name: "Bo", role: "player", runs: [] };

export function snapshot({ kindView = {}, body = "", ...changes } = {}) {
  return {
    tableId: "table",
    stamp: 1,
    sceneSeq: 1,
    sessionId: "session",
    actionCount: 0,
    moveCount: 0,
    passages: [],
    messages: [],
    scene: { body: { text: body }, view: { kindView } },
    members: [ADA, BO],
    settings: {},
    clock: { speed: 0, clockId: null },
    closed: false,
    ...changes,
  };
}

export function bootstrap(changes = {}) {
  const history = { entries: [], hasMore: false };
  return { me: ADA, snapshot: snapshot(), limits: LIMITS, history, seq: 0, socketUrl: "/socket", ...changes };
}

export function said(seq, author = BO, clientId = `line-${seq}`) {
  return { seq, at: "2026-01-01T12:00:00Z", author, event: { kind: "chat", body: `Line ${seq}`, clientId } };
}
