// Runs in Chromium: compiles each shader that the server lists, and posts back what failed.

// Chromium's own compiler takes every shader. Its software GPU is slow, so that takes a sample.
const PIPELINE_EVERY = 10;
const SHORT = 10000;

/** @typedef {{ name: string, code: string }} Shader */

/**
 * @param {GPUDevice} device
 * @param {Shader} shader
 * @param {boolean} toMachineCode
 * @returns {Promise<string[]>} its errors
 */
async function compile(device, { name, code }, toMachineCode) {
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  const errors = messages.filter((message) => message.type === "error");
  if (errors.length > 0) return errors.map((error) => `${name}:${error.lineNum}: ${error.message}`);
  if (!toMachineCode) return [];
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
  for (const [n, shader] of shaders.entries()) {
    errors.push(await compile(device, shader, n % PIPELINE_EVERY === 0 && shader.code.length < SHORT));
  }
  return errors;
}

const outcome = await compileAll().catch(String);
await fetch("/outcome", { method: "POST", body: JSON.stringify(outcome) });
export {};
