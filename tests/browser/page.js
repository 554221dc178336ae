// Runs in Chromium: compiles each shader that the server lists, and posts back what failed.

/** @typedef {{ name: string, code: string }} Shader */

/**
 * @param {GPUDevice} device
 * @param {Shader} shader
 * @returns {Promise<string[]>} its errors
 */
async function compile(device, { name, code }) {
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  const errors = messages.filter((message) => message.type === "error");
  if (errors.length > 0) return errors.map((error) => `${name}:${error.lineNum}: ${error.message}`);
  // Limits on bindings and on workgroup memory are checked only here.
  const pipeline = device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  return pipeline.then(
    () => [],
    (error) => [`${name}: ${error}`],
  );
}

/** @returns {Promise<string[][]>} the errors of each shader */
async function compileAll() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("Chromium has no WebGPU adapter");
  const device = await adapter.requestDevice();
  /** @type {Shader[]} */
  const shaders = await (await fetch("/shaders")).json();
  const errors = [];
  for (const shader of shaders) errors.push(await compile(device, shader));
  return errors;
}

const outcome = await compileAll().catch(String);
await fetch("/outcome", { method: "POST", body: JSON.stringify(outcome) });
export {};
