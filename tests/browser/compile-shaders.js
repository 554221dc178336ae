// Has headless Chromium compile every .wgsl file in a folder: naga accepts code that browsers refuse.
// It also runs the test of memory layout under emulated doubles, which the suite puts there.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";

const TIMEOUT_MS = 15 * 60 * 1000;

/** naga takes this, and a browser must not. If Chromium passes it, nothing is being checked. */
const CONTROL = {
  name: "control",
  code: `@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    if i == 0u { workgroupBarrier(); }
  }`,
};

/** @returns {string} */
function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("no Chromium on PATH; set CHROMIUM to its path");
  return found;
}

/**
 * @param {{ name: string, code: string }[]} shaders
 * @returns {Promise<string[][]>} the errors of each
 */
async function compileInChromium(shaders) {
  /** @type {Record<string, [string, string | Buffer]>} */
  const files = {
    "/": ["text/html", '<!doctype html><script type="module" src="/page.js"></script>'],
    "/page.js": ["text/javascript", readFileSync(new URL("page.js", import.meta.url))],
    "/shaders": ["application/json", JSON.stringify(shaders)],
  };
  const server = createServer(async (request, response) => {
    if (request.url === "/outcome") server.emit("outcome", JSON.parse(await text(request)));
    const [type, body] = files[request.url ?? ""] ?? ["text/plain", ""];
    response.writeHead(200, { "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  const profile = mkdtempSync(join(tmpdir(), "anygpu-chromium-"));
  const flags = [
    ...["--headless", "--enable-unsafe-webgpu", "--no-first-run", `--user-data-dir=${profile}`],
    ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
    ...["--disable-quic", "--disable-gpu-watchdog"],
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const browser = spawn(findChromium(), [...flags, `http://127.0.0.1:${port}/`], { stdio: "ignore" });
  const exited = once(browser, "exit");
  try {
    const [outcome] = await Promise.race([
      once(server, "outcome", { signal: AbortSignal.timeout(TIMEOUT_MS) }),
      exited.then(() => ["Chromium exited early"]),
    ]);
    if (typeof outcome === "string") throw new Error(outcome);
    return outcome;
  } finally {
    browser.kill();
    await exited;
    server.close();
    // Chromium's children may still be writing. Unlike rmSync, this lists the folder at each retry.
    await rm(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

const folder = process.argv[2];
const shaders = readdirSync(folder).map((name) => ({
  name,
  code: readFileSync(join(folder, name), "utf8"),
}));
if (!shaders.some(({ code }) => code.startsWith("// run:"))) throw new Error(`no layout test in ${folder}`);

const [control, ...errors] = await compileInChromium([CONTROL, ...shaders]);
if (control.length === 0) throw new Error("Chromium accepted a barrier in non-uniform control flow");
const failed = errors.filter((found) => found.length > 0);
for (const message of failed.flat()) console.error(message);
console.log(`chromium: ${errors.length - failed.length} passed, ${failed.length} failed`);
process.exitCode = failed.length > 0 ? 1 : 0;
