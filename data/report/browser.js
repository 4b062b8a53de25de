// The browser of dropped subjects. The address holds its whole state, and the controls only show it.
const PAGE = 10;
const OPEN_OUTPUTS = 3;
const SHORT_NAME = 14;
const FILTERS = ["set", "system", "versus", "show", "verdict", "person", "domain", "q"];
const byId = id => document.getElementById(id);

const bytes = Uint8Array.from(atob(byId("data").textContent), letter => letter.charCodeAt(0));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
let limit = PAGE;

// Strings are appended as text nodes, so a sentence can never become markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

// Offsets count code points, as Python's do.
function marked(text, ...spans) {
  const points = Array.from(text), pieces = [];
  let at = 0;
  for (const [kind, start, end] of spans.filter(span => span[1] != null).sort((a, b) => a[1] - b[1])) {
    if (start < at) continue;
    pieces.push(points.slice(at, start).join(""), element("mark", kind, points.slice(start, end).join("")));
    at = end;
  }
  return [...pieces, points.slice(at).join("")];
}

// Without case and accents. The marks of kana and the letters of Hangul are put together again.
const folded = text => (text ?? "").normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC")
  .toLowerCase().replaceAll("’", "'").replaceAll("ς", "σ");

function sitesOf(set) {
  return set.expanded ??= set.sites.map(([at, person, ...spans], index) => {
    const [number, source, reference, domain, before] = set.lines[at];
    const outputs = set.systems.flatMap((system, column) => {
      if (!system.verdicts[index]) return [];
      const [reason, start, end, antecedent] = system.verdicts[index];
      const [verdict, restored, why] = data.reasons[reason];
      return { system, text: set.outputs[at][column], verdict, restored, why, start, end, antecedent };
    });
    return { number, source, reference, domain, before, person, spans, outputs };
  });
}

// Fills a menu, and gives the wanted choice if the menu has it, or else the first.
function menu(id, choices, wanted, isUseful = choices.length > 1) {
  const select = byId(id);
  select.replaceChildren(...choices.map(([value, label]) => new Option(label ?? value, value)));
  select.value = choices.some(([value]) => value === wanted) ? wanted : choices[0][0];
  select.parentElement.hidden = !isUseful;
  return select.value;
}

// By key: the view in words, its test, and any shorter words for a menu.
function views(first, second, count) {
  const fails = output => !output.restored;
  const ofAll = count > 1 ? { all: ["where all systems fail", (own, all) => all.every(fails)] } : {};
  const every = { "": ["every dropped subject", () => true] };
  if (second) return { ...every,
    first: [`where ${first} fails and ${second} succeeds`, ([a, b]) => fails(a) && !fails(b), "where only the first fails"],
    second: [`where ${second} fails and ${first} succeeds`, ([a, b]) => fails(b) && !fails(a), "where only the one beside it fails"],
    both: ["where both fail", own => own.every(fails)], ...ofAll };
  const any = [first ? `where ${first} fails` : count > 1 ? "where any system fails" : "where it fails", own => own.some(fails)];
  return { ...every, any, ...ofAll };
}

function stateOf(address) {
  const wanted = name => address.get(name) ?? "";
  const id = menu("set", data.sets.map(set => [set.id, set.name]), wanted("set"));
  const set = data.sets.find(set => set.id === id), sites = sitesOf(set);
  // A menu cuts long names short, so each begins with its own number.
  const areLong = set.systems.some(system => system.name.length > SHORT_NAME);
  const names = set.systems.map(({ name }, place) => [name, areLong ? `${place + 1}. ${name}` : name]);
  for (const id of ["system", "versus"]) byId(id).parentElement.classList.toggle("long", areLong);
  const system = menu("system", [["", "all"], ...names], wanted("system"), names.length > 1);
  const others = system ? names.filter(([name]) => name !== system) : [];
  const versus = menu("versus", [["", "no other"], ...others], wanted("versus"), names.length > 1);
  byId("versus").disabled = !system;
  const offered = views(system, versus, names.length);
  // A view of failures stays one when a second system is chosen or taken away.
  const view = wanted("show") in offered ? wanted("show") : versus ? "first" : "any";
  const show = menu("show", Object.entries(offered).map(([key, [label, , short]]) => [key, short ?? label]), view);
  const among = (id, values) => menu(id, [["", "any"], ...[...new Set(values)].map(value => [value])], wanted(id));
  const persons = new Set(sites.map(site => site.person));
  if (byId("q").value !== wanted("q")) byId("q").value = wanted("q");
  return {
    set, sites, names: [system, versus].filter(Boolean), view: offered[show],
    verdict: among("verdict", ["correct", "restructured", "undetermined", "wrong", "missing"]),
    person: among("person", data.persons.filter(person => persons.has(person))),
    domain: among("domain", sites.map(site => site.domain).filter(Boolean).sort()),
    search: wanted("q").trim(), text: folded(wanted("q").trim()),
  };
}

// The outputs to show for a site, or none if the filters leave it out.
function chosen(site, { names, view, verdict, person, domain, text }) {
  if ((person && site.person !== person) || (domain && site.domain !== domain)) return [];
  let own = names.length ? names.map(name => site.outputs.find(output => output.system.name === name)) : site.outputs;
  if (own.includes(undefined) || !view[1](own, site.outputs)) return [];
  // Side by side, both stay if either has the verdict or the text.
  const keep = test => { own = names.length < 2 ? own.filter(test) : own.some(test) ? own : []; };
  if (verdict) keep(output => output.verdict === verdict);
  const isNumbered = text.match(/^(?:line\s*|#)?([\d,]+)$/)?.[1].replaceAll(",", "") === String(site.number);
  if (text && !isNumbered && ![site.source, site.reference].some(line => folded(line).includes(text))) keep(output => folded(output.text).includes(text));
  return names.length ? own : own.toSorted((a, b) => a.restored - b.restored);
}

function outputLine({ system, text, verdict, why, start, end, antecedent }) {
  const label = element("span", "verdict", verdict);
  label.style.setProperty("--colour", `var(--${verdict})`);
  return element("div", "line output",
    element("span", "who", system.name, ...system.marks.flatMap(mark => [" ", element("span", "tag", mark)])),
    element("div", "",
      text.trim() ? element("p", "", ...marked(text, ["subject", start, end])) : element("p", "quiet", "(an empty line)"),
      element("p", "why", label, ` ${why}`, antecedent && ` An earlier sentence has “${antecedent}”.`)));
}

function card(site, outputs, { set, names }) {
  const [verbStart, verbEnd, cueStart, cueEnd, expectedStart, expectedEnd] = site.spans;
  const line = (who, text, lang) => element("div", "line", element("span", "who", who), Object.assign(text, { lang }));
  const before = site.before.join(" "), word = outputs.find(output => output.antecedent)?.antecedent;
  const start = word && before.includes(word) ? Array.from(before.slice(0, before.lastIndexOf(word))).length : null;
  const lines = outputs.map(outputLine), rest = lines.length > OPEN_OUTPUTS + 1 ? lines.splice(OPEN_OUTPUTS) : [];
  const restoring = site.outputs.filter(output => output.restored).length;
  const facts = [`Line ${site.number}`, site.domain, site.outputs.length > 1 && `restored by ${restoring} of ${site.outputs.length} systems`];
  return element("article", "card",
    element("p", "why", facts.filter(Boolean).join(" · ")),
    before && line("Before it", element("p", "quiet", ...marked(before, ["cue", start, start + Array.from(word ?? "").length])), set.language),
    line("Source", element("p", "source", ...marked(site.source, ["verb", verbStart, verbEnd], ["cue", cueStart, cueEnd])), set.language),
    site.reference && line("Reference", element("p", "", ...marked(site.reference, ["expected", expectedStart, expectedEnd])), "en"),
    element("div", names.length > 1 ? "pair" : "", ...lines),
    rest.length && element("details", "", element("summary", "", `${rest.length} more systems`), ...rest));
}

function draw() {
  const state = stateOf(new URLSearchParams(location.hash.slice(1)));
  const found = state.sites.map(site => [site, chosen(site, state)]).filter(([, outputs]) => outputs.length);
  byId("sites").replaceChildren(...found.slice(0, limit).map(([site, outputs]) => card(site, outputs, state)));
  const count = number => number.toLocaleString("en");
  // Every filter is named, since a printed page has no controls.
  const { names, verdict, person, domain, search } = state;
  const filters = [
    data.sets.length > 1 && `in ${state.set.name}`, names.length && `for ${names.join(" beside ")}`, byId("show").value && state.view[0],
    verdict && `with the verdict ${verdict}${names.length > 1 ? " for either" : ""}`, person && `where the person is “${person}”`,
    domain && `in the domain “${domain}”`, search && `matching “${search}”`,
  ].filter(Boolean);
  byId("count").textContent = [`${count(found.length)} of ${count(state.sites.length)} dropped subjects`, ...filters].join(", ")
    + (found.length > limit ? `. These are the first ${limit}.` : ".");
  byId("more").hidden = found.length <= limit;
}

function follow() {
  limit = PAGE;
  draw();
  if (location.hash.includes("=")) byId("browser").scrollIntoView();
}

byId("filters").addEventListener("input", event => {
  const address = new URLSearchParams(FILTERS.map(id => [id, byId(id).value]).filter(([, value]) => value));
  // Choosing the system that stood beside the first makes the two change places.
  if (address.has("versus") && address.get("versus") === address.get("system")) {
    address.set("versus", new URLSearchParams(location.hash.slice(1)).get("system"));
  }
  // One search is one step back, however many letters it has.
  const isTyping = event.target.id === "q" && history.state === "q";
  history[isTyping ? "replaceState" : "pushState"](event.target.id, "", `#${address}`);
  limit = PAGE;
  draw();
});
byId("filters").addEventListener("submit", event => event.preventDefault());
byId("more").addEventListener("click", () => { limit += 4 * PAGE; draw(); });
// The address holds the filters, so a link in the contents must not replace it.
document.querySelector("nav").addEventListener("click", event => {
  if (!event.target.hash || !location.hash.includes("=")) return;
  event.preventDefault();
  byId(event.target.hash.slice(1)).scrollIntoView();
});
addEventListener("hashchange", follow);
follow();
