import { defineConfig } from "vite";

export default defineConfig({
  // A library build leaves this to its consumer, and ours is the browser.
  define: { "process.env.NODE_ENV": JSON.stringify("production") },
  build: {
    outDir: "../components/bundle",
    emptyOutDir: true,
    // For older browsers, `light-dark()` would be rewritten to ignore the app's own theme.
    cssTarget: ["chrome123", "firefox128", "safari18"],
    license: { fileName: "LICENSES.md" },
    lib: {
      entry: "src/main.tsx",
      formats: ["es"],
      fileName: () => "canvas.js",
      cssFileName: "canvas",
    },
    // Vite keeps the whitespace of an ES library unless told otherwise.
    rolldownOptions: { output: { minify: true } },
  },
});
