// Runs in Chromium: compiles each shader that the server lists, and posts back what failed.

// Chromium's own compiler takes every shader. Its software GPU is slow, so that takes a sample.
const PIPELINE_EVERY = 10;
const SHORT = 10000;

/** @typedef {{ name: string, code: string }} Shader */

/**
 * Runs one workgroup of a shader whose first line gives its input and its expected output.
 * It reads the input at bindings 0 (storage) and 2 (uniform), and writes to binding 1.
 * @param {GPUDevice} device
 * @param {string} name
 * @param {GPUShaderModule} module
 * @param {{ input: number[], output: number[] }} words
 * @returns {Promise<string[]>} its errors
 */
async function run(device, name, module, words) {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const size = 4 * words.output.length;
  const input = device.createBuffer({ size: 4 * words.input.length, usage: STORAGE | UNIFORM | COPY_DST });
  const output = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
  const staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  device.queue.writeBuffer(input, 0, new Uint32Array(words.input));

  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const entries = [input, output, input].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.copyBufferToBuffer(output, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);

  const found = new Uint32Array(staging.getMappedRange());
  return words.output.flatMap((word, n) => (found[n] === word ? [] : [`${name}: word ${n} is ${found[n]}, not ${word}`]));
}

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
  const [, json] = /^\/\/ run: (.*)/.exec(code) ?? [];
  if (json) return run(device, name, module, JSON.parse(json));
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
