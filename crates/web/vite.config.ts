import { defineConfig } from "vite";

// `npm run dev` shows the sources live, with data from a gateway on its usual port.
const gateway = {
  target: "http://127.0.0.1:8080",
  changeOrigin: true,
  headers: { origin: "http://127.0.0.1:8080" },
};

export default defineConfig({
  root: "pages/guard",
  base: "/ui/",
  // Inlined files would need `data:` in the content security policy.
  build: { assetsInlineLimit: 0, modulePreload: false, reportCompressedSize: false, emptyOutDir: true },
  server: { proxy: { "^/(?!ui/)": gateway } },
});
