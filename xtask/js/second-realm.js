// Runs scripts in a new realm: cutaway second-realm.js -- FILE... -- ARG...
{
  const words = globalThis.arguments;
  const end = words.indexOf("--");
  const realm = Realm.create();
  Realm.eval(realm, `globalThis.arguments = ${JSON.stringify(words.slice(end + 1))};`);
  for (const path of words.slice(0, end)) Realm.eval(realm, read(path));
}
