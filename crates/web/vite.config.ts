import { defineConfig } from "vite";

// `npm run dev` shows the dashboard's sources live, with data from a gateway on its usual port.
// `npm run dev -- --mode team` does the same for the team's page and `king-ai up`.
const GUARD = { root: "pages/guard", base: "/ui/", api: "^/(?!ui/)", origin: "http://127.0.0.1:8080" };
const TEAM = { root: "pages/team", base: "/", api: "^/(api|gui)/", origin: "http://127.0.0.1:8787" };

export default defineConfig(({ mode }) => {
  const { root, base, api, origin } = mode === "team" ? TEAM : GUARD;
  return {
    root,
    base,
    // Inlined files would need `data:` in the content security policy.
    build: { assetsInlineLimit: 0, modulePreload: false, reportCompressedSize: false, emptyOutDir: true },
    server: { proxy: { [api]: { target: origin, changeOrigin: true, headers: { origin } } } },
  };
});
