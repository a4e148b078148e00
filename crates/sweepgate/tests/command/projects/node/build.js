require("node:fs").cpSync("lib", "dist", { recursive: true });
