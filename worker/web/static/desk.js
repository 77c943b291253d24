// The editor's desk, the same for a gold file and for the live system.
import { ask, call } from "./desk-api.js";
import { element, List, twoLines } from "./list.js";
import { localTime } from "./times.js";

const PAGE = 100;
const POLL_MS = 1000;
const MEMBER = { event: "article", story: "event" };
const byId = (id) => document.getElementById(id);
const level = () => byId("level").value;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const closeness = (item) => (item.closeness == null ? "" : `closeness ${item.closeness.toFixed(2)}`);

let opened = null; // the event or story in the middle pane
let total = 0;
let decisions = [];
let logLength = PAGE;
let taken = null;
const marked = new Set();

// Commands run one after another, so that fast typing never acts on a view that is about to change.
let queue = Promise.resolve();
function run(task) {
  document.body.ariaBusy = "true";
  const last = (queue = queue.then(task).catch((error) => say(error.message, true)));
  last.then(() => last === queue && (document.body.ariaBusy = null));
}

const groups = new List("groups", drawGroup, openListed);
const members = new List("members", drawMember, read);
const nearest = new List("nearest", drawNearest, read);
const lists = [groups, members, nearest];
for (const list of lists) list.onClick((place) => run(() => list.choose(place)));
const focused = () => lists.find((list) => list.node.contains(document.activeElement)) ?? groups;

function say(text, failed = false) {
  Object.assign(byId("message"), { textContent: text, className: failed ? "failed" : "" });
}

function drawGroup(group) {
  const count = element("span", { className: "count" }, group.size);
  return [count, twoLines(group.headline, [group.pinned && "pinned"])];
}

function drawMember(member) {
  const box = element("input", { type: "checkbox", tabIndex: -1, ariaLabel: "Mark", checked: marked.has(member.id) });
  box.onchange = () => marked[box.checked ? "add" : "delete"](member.id);
  const origin = level() === "event" ? member.source : counted(member.size, "article");
  return [box, twoLines(member.headline, [localTime(member.published_at), origin, closeness(member)])];
}

function drawNearest(group, place) {
  const notes = [counted(group.size, MEMBER[level()]), closeness(group)];
  return [element("kbd", {}, place + 1), twoLines(group.headline, notes)];
}

function drawDecision(decision) {
  const what = decision.members.length ? `${decision.action} ${decision.members.length}` : decision.action;
  const notes = [localTime(decision.made_at * 1000), decision.state, decision.reason];
  const row = element("li", {}, twoLines(`${what}: ${decision.headline || decision.subject || decision.target}`, notes));
  const undo = () => run(() => decide({ action: "undo", target: decision.id }));
  if (undoable(decision)) row.append(element("button", { onclick: undo }, "Undo"));
  return row;
}

function undoable(decision) {
  const takenBack = decisions.some((other) => other.target === decision.id && other.state === "waiting");
  return decision.action !== "undo" && ["waiting", "applied"].includes(decision.state) && !takenBack;
}

async function list(limit, id) {
  const stream = byId("stream")?.value ?? "";
  const page = await call("groups", { level: level(), q: byId("filter").value, stream, limit });
  total = page.total;
  groups.show(page.groups, id, id ? groups.place : 0);
  byId("groups-label").textContent = `${total} ${level() === "event" ? "events" : "stories"} by size`;
}

async function openListed() {
  const nearEnd = groups.place > groups.items.length - 10;
  if (nearEnd && groups.items.length < total) await list(groups.items.length + PAGE, groups.current.id);
  await open(groups.current?.id);
}

async function open(id) {
  const same = id === opened?.id;
  if (!same) marked.clear();
  opened = null; // nothing may act on the old one if the next cannot be loaded
  opened = id ? await call("group", { level: level(), id }) : null;
  for (const member of marked) if (!opened?.members.some((other) => other.id === member)) marked.delete(member);
  byId("headline").textContent = opened?.headline ?? "";
  byId("members-label").textContent = counted(opened?.size ?? 0, MEMBER[level()]);
  nearest.show(opened?.nearest ?? [], same ? nearest.current?.id : null);
  showMembers(same);
  await read(members.current);
}

function showMembers(keepPlace) {
  const byTime = (a, b) => Date.parse(a.published_at) - Date.parse(b.published_at);
  const order = byId("order").value === "time" ? byTime : (a, b) => b.closeness - a.closeness;
  members.show((opened?.members ?? []).toSorted(order), members.current?.id, keepPlace ? members.place : 0);
}

async function read(item) {
  byId("text").replaceChildren();
  if (!item?.article_id) return;
  const article = await call("article", { id: item.article_id });
  byId("text").append(element("strong", {}, article.title), "\n", article.text ?? "The text has left the window.");
  byId("text").scrollTop = 0;
}

async function showLog() {
  decisions = await call("decisions", { limit: logLength });
  byId("log").replaceChildren(...decisions.filter((decision) => decision.action !== "undo").map(drawDecision));
  const older = () => ((logLength += PAGE), run(showLog));
  if (decisions.length === logLength) byId("log").append(element("li", {}, element("button", { onclick: older }, "Older")));
}

async function reload(id) {
  await list(Math.max(PAGE, groups.items.length), id);
  try {
    await open(id ?? groups.current?.id);
  } catch (error) {
    if (error.status !== 404) throw error;
    await open(groups.current?.id);
  }
}

async function decide(order) {
  const decision = await call("decisions", {}, order);
  marked.clear();
  say(decision.state === "waiting" ? `Saved: ${order.action}. It waits for the next pass.` : `Saved: ${order.action}.`);
  await showLog();
  await reload(opened?.id);
}

async function followPass() {
  const waiting = decisions.filter((decision) => decision.state === "waiting").map((decision) => decision.id);
  if (!waiting.length) return;
  await showLog();
  const settled = decisions.find((decision) => waiting.includes(decision.id) && decision.state !== "waiting");
  if (!settled) return;
  const refused = settled.state === "refused";
  say(refused ? `Refused: ${settled.reason}` : `Applied: ${settled.action}.`, refused);
  await reload(opened?.id);
  setTimeout(inTurn(() => list(Math.max(PAGE, groups.items.length), opened?.id)), POLL_MS); // the index follows later
}

function need(value, complaint) {
  if (!value) throw new Error(complaint);
  return value;
}

const here = () => need(opened, "Open an event or a story first.").id;
const neighbour = () => need(nearest.current, "Nothing is near. Use Take and Put instead.").id;
const chosen = () => (marked.size ? [...marked] : [need(members.current, "Choose a member first.").id]);

function startOver() {
  if (taken?.level !== level()) taken = null;
  return reload(null);
}

function flip(id) {
  byId(id).selectedIndex = 1 - byId(id).selectedIndex;
  return id === "order" ? showMembers(true) : startOver();
}

const commands = {
  join: () => decide({ action: "join", target: here(), members: [neighbour()] }),
  split: () => decide({ action: "split", target: here(), members: chosen() }),
  move: () => decide({ action: "move", target: neighbour(), members: chosen() }),
  take() {
    const order = marked.size ? { action: "move", members: [...marked] } : { action: "join", members: [here()] };
    taken = { order, level: level() };
    const what = marked.size ? counted(marked.size, MEMBER[level()]) : `the whole ${level()}`;
    say(`Took ${what}. Open another ${level()}, and press v.`);
  },
  async put() {
    await decide({ ...need(taken, "Take something first, with c.").order, target: here() });
    taken = null;
  },
  async retitle() {
    const target = here();
    const headline = await ask("headline-dialog", opened.headline);
    if (headline) await decide({ action: "retitle", target, headline });
  },
  pin: () => decide({ action: "pin", target: here() }),
  hide: () => decide({ action: "hide", target: here() }),
  undo: () => decide({ action: "undo", target: need(decisions.find(undoable), "There is nothing to undo.").id }),
  mark() {
    const { id } = need(members.current, "There is nothing to mark.");
    if (!marked.delete(id)) marked.add(id);
    members.node.children[members.place].querySelector("input").checked = marked.has(id);
  },
  follow: () => focused() === nearest && reload(neighbour()),
  help: () => byId("help-dialog").showModal(),
};

const step = (by) => () => focused().choose(focused().place + by);
const cross = (by) => () => lists[lists.indexOf(focused()) + by]?.node.focus();
const command = (name) => () => document.querySelector(`[data-command=${name}]`) && run(commands[name]);
const inTurn = (task) => () => run(task);

// By position on the keyboard, so that the keys work in a Russian layout too.
const KEYS = {
  KeyJ: inTurn(step(1)), ArrowDown: inTurn(step(1)), KeyK: inTurn(step(-1)), ArrowUp: inTurn(step(-1)),
  ArrowRight: inTurn(cross(1)), ArrowLeft: inTurn(cross(-1)),
  KeyX: inTurn(commands.mark), Space: inTurn(commands.mark), Enter: inTurn(commands.follow),
  KeyG: command("join"), KeyS: command("split"), KeyM: command("move"), KeyC: command("take"), KeyV: command("put"),
  KeyR: command("retitle"), KeyP: command("pin"), KeyH: command("hide"), KeyU: command("undo"),
  KeyE: inTurn(() => flip("level")), KeyT: inTurn(() => flip("order")),
  Slash: (event) => (event.shiftKey ? commands.help() : byId("filter").focus()),
};
for (let digit = 1; digit <= 9; digit++) {
  KEYS[`Digit${digit}`] = inTurn(() => {
    nearest.node.focus();
    return nearest.choose(digit - 1);
  });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target === byId("filter")) return void (["Enter", "ArrowDown"].includes(event.key) && groups.node.focus());
  const ownKey = event.target.matches("button, a, select, #text") && /^(Enter|Space|Arrow)/.test(event.code);
  if (ownKey || !KEYS[event.code]) return;
  event.preventDefault();
  // A held key must not pile up moves, or repeat a decision.
  if (!event.repeat || (/^(Arrow|Key[JK])/.test(event.code) && !document.body.ariaBusy)) KEYS[event.code](event);
});
for (const button of document.querySelectorAll("[data-command]")) button.onclick = command(button.dataset.command);

byId("order").onchange = () => showMembers(true);
for (const control of document.querySelectorAll("#level, #stream, #filter")) control.onchange = inTurn(startOver);

const wanted = new URLSearchParams(location.search);
for (const name of ["level", "stream"]) if (wanted.has(name) && byId(name)) byId(name).value = wanted.get(name);
run(async () => {
  await showLog();
  await reload(wanted.get("id"));
  groups.node.focus({ preventScroll: true });
});
setInterval(() => document.body.ariaBusy || run(followPass), POLL_MS);
