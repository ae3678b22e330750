// The entry point of dist/service-worker.js. The network comes first, so that a new version shows
// at once. One whole version is kept for when there is no network.

/** Written in by the bundler: a hash of the site's files, and their names with spaces between. */
declare const SITE_VERSION: string;
declare const SITE_FILES: string;

// The types of a service worker cannot be loaded beside those of a page.
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

declare const self: {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const { scope } = self.registration;
/** Other sites, and other copies of this one, may share the origin and so its caches. */
const PREFIX = `piecework ${scope} `;
const CACHE = PREFIX + SITE_VERSION;
const addresses = SITE_FILES.split(" ").map((name) => scope + name);

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(addresses.map((address) => new Request(address, { cache: "no-cache" })));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const stale = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function respond(request: Request, address: string): Promise<Response> {
  const fresh = await fetch(request, { cache: "no-cache" }).catch(() => Response.error());
  if (fresh.type !== "error" && fresh.status < 500) return fresh;
  return (await caches.match(address, { cacheName: CACHE })) ?? fresh;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  if (addresses.includes(address)) event.respondWith(respond(event.request, address));
});

export {};
