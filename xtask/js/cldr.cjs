// Turns CLDR's XML into the blob that crates/intl/src/data.rs reads, and describes. Run it by `cargo xtask cldr`.
// Usage: node cldr.cjs NODE_MODULES OUTPUT

const fs = require("node:fs");
const path = require("node:path");
const zlib = require("node:zlib");

const [modules, output] = process.argv.slice(2);
const { DOMParser } = require(path.resolve(modules, "@xmldom/xmldom"));
const common = path.join(modules, "cldr/3rdparty/cldr/common");

// https://tc39.es/ecma402/#table-sanctioned-single-unit-identifiers
const UNITS = `acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit gigabyte gram hectare
  hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter microsecond mile mile-scandinavian milliliter
  millimeter millisecond minute month nanosecond ounce percent petabyte pound second stone terabit terabyte week yard
  year`.split(/\s+/);

// The paths that are kept, and the key that each gets. The first step of a key is its section.
const KEPT = [
  [/^dates\/calendars\/(?!islamic-rgsa)(?!.*(quarters|Skeleton|-ascii|-variant|dayParts|zodiacs|solarTerms|\/relative))/, ""],
  [/^dates\/fields\/(?!(sun|mon|tue|wed|thu|fri|sat|dayOfYear|weekOfMonth|weekdayOfMonth)\b)(?!.*(Period|-variant))/, "fields/"],
  [/^dates\/timeZoneNames\/(?!.*-(secondary|formal))/, "zones/"],
  [/^numbers\/currencies\/(?!.*-(variant|formal))/, "currencies/"],
  [/^numbers\/(?!minimalPairs|rational|scientific|.*(-alphaNextToNumber|-noCurrency|-variant))/, "numbers/"],
  [/^units\/(?=(hms|\w+\/alias|\w+\/per)\b)/, "units/"],
  [/^listPatterns\//, "lists/"],
  [/^localeDisplayNames\/(?=localeDisplayPattern|languages|scripts|territories|variants|types\/calendar)(?!.*-(menu|core|extension|variant|long|biot|chagos)$)/, "names/"],
];

const words = (text) => text.trim().split(/\s+/);
const toTag = (id) => id.replaceAll("_", "-");
const exists = (file) => fs.existsSync(path.join(common, file));
const readText = (file) => fs.readFileSync(path.join(common, file), "utf8");
const parse = (file) => new DOMParser().parseFromString(readText(file), "text/xml").documentElement;
const childrenOf = (element) => Array.from(element.childNodes).filter((node) => node.nodeType === 1);
const attributesOf = (element) => Object.fromEntries(Array.from(element.attributes, ({ name, value }) => [name, value]));
const isDraft = ({ draft }) => draft === "unconfirmed" || draft === "provisional";

// The attributes of each element of that name, with its `element` and its `parent`'s attributes.
function* find(root, name) {
  for (const element of Array.from(root.getElementsByTagName(name))) {
    yield { ...attributesOf(element), element, parent: attributesOf(element.parentNode) };
  }
}

function rowsOf(file) {
  const lines = readText(file).split("\n").filter((line) => /^\w/.test(line));
  return lines.map((line) => line.split(";").map((cell) => cell.trim()));
}

// An element's step in a path: its type or else its name, and then whatever else tells it from its siblings.
function step(name, { type, id, request, key, numberSystem, count, yeartype, alt, menu, scope, case: grammaticalCase }) {
  const own = type ?? id ?? request ?? name;
  return [key ? `${key}/${own}` : own, numberSystem, count, yeartype, alt, menu, scope, grammaticalCase].filter(Boolean).join("-");
}

function keyOf(steps) {
  const unit = steps[0] === "units" && steps[2]?.replace(/^\w+-/, "");
  if (unit && unit.split("-per-").every((part) => UNITS.includes(part))) {
    return /^(unitPattern-\w+|perUnitPattern)$/.test(steps[3]) ? `units/${steps[1]}/${unit}/${steps[3]}` : undefined;
  }
  const joined = steps.join("/");
  const rule = KEPT.find(([pattern]) => pattern.test(joined));
  return rule && joined.replace(...rule);
}

function aliasTarget(steps, relativePath) {
  const target = [...steps];
  for (const part of relativePath.split("/")) {
    const attributes = Object.fromEntries(Array.from(part.matchAll(/@(\w+)='(.*?)'/g), (match) => match.slice(1)));
    if (part === "..") target.pop();
    else target.push(step(part.split("[")[0], attributes));
  }
  return keyOf([...target, "alias"])?.replace(/\/alias$/, "");
}

// Only what the locale does not inherit.
function readLocale(id) {
  const values = new Map();
  function visit(element, parentSteps) {
    const attributes = attributesOf(element);
    const steps = [...parentSteps, step(element.tagName, attributes)];
    const children = childrenOf(element);
    children.forEach((child) => visit(child, steps));
    const key = children.length === 0 && !isDraft(attributes) && keyOf(steps);
    const value = key && (element.tagName === "alias" ? aliasTarget(parentSteps, attributes.path) : element.textContent);
    if (value && value !== "↑↑↑") values.set(key, value);
  }
  childrenOf(parse(`main/${id}.xml`)).forEach((child) => visit(child, []));
  return values;
}

// The XML is of CLDR 48.0. These values come from 48.2, which mended some that are seen daily, such as Korean's "AM".
function addMends(id, parent, values) {
  const [own, inherited] = [id, parent].map(readMends);
  for (const [key, value] of own) if (values.has(key) || value !== inherited.get(key)) values.set(key, value);
}

function readMends(id) {
  const read = (part, name) => {
    const file = path.join(modules, `cldr-${part}-full/main/${toTag(id)}/${name}.json`);
    return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")).main[toTag(id)][part] : undefined;
  };
  const [mends, calendar] = [new Map(), read("dates", "ca-gregorian")?.calendars.gregorian];
  if (!calendar) return mends;
  for (const [style, frame] of Object.entries(calendar["dateTimeFormats-atTime"].standard)) {
    mends.set(`gregorian/dateTimeFormats/${style}/atTime/pattern`, frame);
    mends.set(`gregorian/dateTimeFormats/${style}/dateTimeFormat/pattern`, calendar.dateTimeFormats[style]);
  }
  for (const [width, periods] of Object.entries(calendar.dayPeriods.format)) {
    for (const period of ["am", "pm"]) mends.set(`gregorian/dayPeriods/format/${width}/${period}`, periods[period]);
  }
  return mends.set("numbers/symbols-latn/group", read("numbers", "numbers")["symbols-numberSystem-latn"].group);
}

// As in V8: too many programs parse a time's text, and expect a plain space before "PM".
function widenSpaces(values) {
  for (const [key, value] of values) {
    if (!/^(numbers|currencies|units|fields|lists|names)\//.test(key)) values.set(key, value.replaceAll("\u202f", " "));
  }
}

// Whether a collation leaves ASCII in the root's order.
function keepsAscii(rules) {
  const bare = rules.replace(/#.*/g, "").replace(/\[(reorder( [A-Z]\w+)+|normalization on|before \d|last regular|suppress.*?\])\]/g, "");
  const moved = Array.from(bare.matchAll(/[<=]+(\*?)\s*([^<=&\s]+)/g));
  return !bare.includes("[") && !moved.some(([, isList, text]) => (isList ? /[!-~]/ : /^[!-~]+(\/|$)/).test(text));
}

function addCollation(id, values, shortNames) {
  if (!exists(`collation/${id}.xml`)) return;
  const root = parse(`collation/${id}.xml`);
  const collations = [...find(root, "collation")].filter((collation) => !collation.alt && !isDraft(collation));
  const types = collations.map(({ type }) => shortNames.get(type)).filter((type) => type && !/standard|search/.test(type));
  const inherited = id.startsWith("zh_") ? readLocaleTypes("zh") : [];
  if (types.length + inherited.length > 0) values.set("collation/types", [...inherited, ...types].join(" "));
  const usual = [...find(root, "defaultCollation")][0]?.element.textContent ?? "standard";
  const rules = collations.find(({ type }) => type === usual)?.element.textContent.trim();
  if (rules !== undefined) values.set("collation/agreesWithRoot", rules === "" ? "always" : keepsAscii(rules) ? "ascii" : "never");

  function readLocaleTypes(language) {
    const own = new Map();
    addCollation(language, own, shortNames);
    return words(own.get("collation/types"));
  }
}

// Each locale that is kept, with the one that it inherits from.
function chooseLocales(supplemental, likely) {
  const covered = new Set(rowsOf("properties/coverageLevels.txt").map(([id]) => id.split("_")[0]));
  for (const { element, locales } of find(supplemental, "parentLocale")) {
    // Bokmål is covered by being Norwegian.
    if (covered.has(element.getAttribute("parent"))) words(locales).forEach((id) => covered.add(id));
  }
  const files = fs.readdirSync(path.join(common, "main")).map((file) => path.basename(file, ".xml"));
  const parents = new Map();
  for (const id of files.filter((id) => covered.has(id.split("_")[0]))) {
    parents.set(id, id.split("_").slice(0, -1).join("_") || "root");
  }
  for (const { element, locales } of find(supplemental, "parentLocale")) {
    if (element.parentNode.hasAttribute("component")) continue;
    for (const id of words(locales).filter((id) => parents.has(id))) parents.set(id, element.getAttribute("parent"));
  }
  // People leave the script out: zh-TW is zh-Hant-TW.
  for (const id of [...parents.keys()]) {
    const [language, script, region] = id.split("_");
    if (script?.length !== 4 || !region) continue;
    const short = `${language}_${region}`;
    const isLikely = (likely.get(short) ?? likely.get(language)).split("_")[1] === script;
    if (!files.includes(short) && (isLikely || !parents.has(short))) parents.set(short, id);
  }
  return parents;
}

function addZones(set) {
  for (const { alias, region, name, parent } of find(parse("bcp47/timezone.xml"), "type")) {
    if (!alias || parent.name !== "tz") continue;
    const [id, ...links] = words(alias);
    links.forEach((link) => set(`zoneInfo/id/${link}`, id));
    if (region || (id.includes("/") && !id.startsWith("Etc/"))) set(`zoneInfo/region/${id}`, region ?? name.slice(0, 2).toUpperCase());
  }
  const root = parse("supplemental/metaZones.xml");
  const minutes = (time) => (time ? Date.parse(`${time.replace(" ", "T")}Z`) / 60000 : "");
  for (const { type, element } of find(root, "timezone")) {
    const periods = Array.from(find(element, "usesMetazone"), ({ mzone, from, to, dstOffset }) =>
      [mzone, minutes(from), minutes(to), dstOffset ? Number(dstOffset) * 60 : ""].join(),
    );
    set(`zoneInfo/periods/${type}`, periods.join(" "));
  }
  for (const { other, territory, type } of find(root, "mapZone")) set(`zoneInfo/typical/${other}/${territory}`, type);
  for (const { iso3166, element } of find(root, "primaryZone")) set(`zoneInfo/primary/${iso3166}`, element.textContent);
}

// Returns the short names of calendars and collations, by each of their names.
function addKeywords(set) {
  const shortNames = new Map();
  for (const file of ["calendar", "collation", "measure", "timezone"]) {
    for (const { name, alias = "", preferred, deprecated, parent } of find(parse(`bcp47/${file}.xml`), "type")) {
      const others = preferred ? [name] : words(alias.toLowerCase()).filter((other) => other !== name);
      for (const other of others.filter((other) => /^\w{3,8}(-\w{3,8})*$/.test(other))) {
        set(`general/keyword/${parent.name}/${other}`, preferred ?? name);
      }
      if (!/^c[ao]$/.test(parent.name) || deprecated) continue;
      [name, ...words(alias)].forEach((other) => shortNames.set(other, name));
      if (parent.name === "ca" && alias) set(`general/calendarType/${name}`, alias);
    }
  }
  return shortNames;
}

function addGeneral(set, supplemental, shortNames) {
  const setEach = (name, keys, value) => words(keys).forEach((key) => set(`general/${name}/${toTag(key)}`, value));
  set("general/units", UNITS.join(" "));
  for (const { id, digits } of find(parse("supplemental/numberingSystems.xml"), "numberingSystem")) {
    if (digits) set(`general/digits/${id}`, digits);
  }
  for (const { iso4217, digits } of find(supplemental, "info")) set(`general/currencyDigits/${iso4217}`, digits);
  for (const { regions, preferred, allowed } of find(supplemental, "hours")) setEach("hours", regions, `${preferred} ${allowed}`);
  for (const { territories, ordering } of find(supplemental, "calendarPreference")) {
    setEach("calendars", territories, words(ordering).map((name) => shortNames.get(name)).join(" "));
  }
  for (const name of ["firstDay", "weekendStart", "weekendEnd"]) {
    for (const { territories, day, alt } of find(supplemental, name)) if (!alt) setEach(name, territories, day);
  }
  for (const calendar of find(supplemental, "calendar")) {
    for (const { code, type } of find(calendar.element, "era")) if (code) set(`general/era/${calendar.type}/${code}`, type);
  }
  for (const { locales, element, parent } of find(parse("supplemental/dayPeriods.xml"), "dayPeriodRules")) {
    const rules = Array.from(find(element, "dayPeriodRule"), ({ type, at, from = at, before = at }) =>
      [type, parseInt(from, 10), parseInt(before, 10)].join(),
    );
    if (!parent.type) setEach("dayPeriods", locales, rules.join(" "));
  }
}

function pack(locales) {
  const sections = new Map();
  for (const key of new Set([...locales.values()].flatMap((values) => [...values.keys()]))) {
    const [section] = key.split("/");
    if (!sections.has(section)) sections.set(section, []);
    sections.get(section).push(key);
  }
  const chunks = [];
  let size = 0;
  function add(name, lines) {
    chunks.push(zlib.deflateRawSync(lines.join("\n").replace(/\n+$/, ""), { level: 9 }));
    return `${name},${size},${(size += chunks.at(-1).length)}`;
  }
  const directory = [...sections.keys()].sort().map((section) => {
    const keys = sections.get(section).sort();
    const present = [...locales].filter(([, values]) => keys.some((key) => values.has(key)));
    const places = present.map(([id, values]) => add(toTag(id), keys.map((key) => values.get(key) ?? "")));
    return add(section, [places.join(" "), ...keys]);
  });
  return Buffer.concat([Buffer.from(`${directory.join(" ")}\n`), ...chunks]);
}

const supplemental = parse("supplemental/supplementalData.xml");
const likely = new Map(Array.from(find(parse("supplemental/likelySubtags.xml"), "likelySubtag"), ({ from, to }) => [from, to]));
const locales = new Map([["root", readLocale("root")]]);
const setInRoot = (key, value) => locales.get("root").set(key, value);
const shortNames = addKeywords(setInRoot);
addGeneral(setInRoot, supplemental, shortNames);
addZones(setInRoot);
setInRoot("general/likeliest", toTag(likely.get("und")));
for (const [id, parent] of chooseLocales(supplemental, likely)) {
  setInRoot(`parents/${toTag(id)}`, toTag(parent));
  if (!exists(`main/${id}.xml`)) continue;
  locales.set(id, readLocale(id));
  addMends(id, parent, locales.get(id));
}
for (const [id, values] of locales) addCollation(id, values, shortNames);
locales.forEach(widenSpaces);
const allTypes = [...locales.values()].flatMap((values) => values.get("collation/types")?.split(" ") ?? []);
setInRoot("general/collations", [...new Set(allTypes)].sort().join(" "));
fs.writeFileSync(output, pack(locales));
