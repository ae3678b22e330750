// Fetching the parts that lie beside this script, when they are first needed.

const ownAddress = document.currentScript?.getAttribute("src") ?? "";
const ownBase = document.baseURI;

/**
 * Gives what the script of this name leaves on its own element. A script element, unlike fetch,
 * also works from file:// and from another origin. The script finds `shared` there too.
 */
export function fetchPart<Part>(name: string, shared?: object): Promise<Part> {
  const script: HTMLScriptElement & { packed?: Part } = document.createElement("script");
  Object.assign(script, { shared });
  const own = new URL(ownAddress, ownBase);
  // The query names the version, and all parts must be of the same one.
  script.src = new URL(name + own.search, own).href;
  return new Promise((resolve, reject) => {
    script.onload = script.onerror = (): void => {
      script.remove();
      if (script.packed) resolve(script.packed);
      else reject(new Error(`This needs ${script.src}, which did not load.`));
    };
    document.head.append(script);
  });
}
