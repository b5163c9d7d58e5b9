// Passes each .wgsl file of a folder through Tint, which is Chrome's compiler: tint.mjs PACKAGES FOLDER.
// Dawn's null back end needs no GPU.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [packages, folder] = process.argv.slice(2);
const { create } = await import(pathToFileURL(join(packages, "node_modules/webgpu/index.js")));
const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
// Its limits are the least that a browser offers.
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features].filter(isOfShaders) });

function isOfShaders(feature) {
  return ["dual-source-blending", "shader-f16", "clip-distances", "primitive-index"].includes(feature);
}

async function errorOf(code) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  for (const [, entryPoint] of code.matchAll(/@compute[^{]*?fn (\w+)/g)) {
    device.createComputePipeline({ layout: "auto", compute: { module, entryPoint } });
  }
  return device.popErrorScope();
}

const files = readdirSync(folder).filter((name) => name.endsWith(".wgsl"));
let refused = 0;
for (const name of files) {
  const error = await errorOf(readFileSync(join(folder, name), "utf8"));
  if (error) {
    console.error(`${join(folder, name)}: ${error.message}`);
    refused++;
  }
}
console.log(`Tint accepts ${files.length - refused} of ${files.length} modules`);
process.exit(refused > 0 || files.length === 0 ? 1 : 0);
