// Bundles the extension and its two pages into dist/, with the licences of what they contain.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, minify: true, metafile: true, outdir: "dist", logLevel: "warning" };
const results = await Promise.all([
  build({
    ...common,
    entryPoints: ["src/host/extension.ts"],
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({
    ...common,
    entryPoints: ["chat", "graph"].flatMap((out) => [
      { out, in: `src/view/${out}/main.tsx` },
      { out, in: `src/view/${out}/${out}.css` },
    ]),
    target: "chrome120",
    loader: { ".ttf": "file" },
  }),
]);

const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
const packages = new Set(
  inputs.flatMap((path) => path.match(/.*node_modules\/(@.+?\/)?[^/]+/)?.[0] ?? []),
);
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, "utf8"));
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
});
writeFileSync("dist/ThirdPartyNotices.txt", notices.join(`\n\n${"-".repeat(72)}\n\n`));
