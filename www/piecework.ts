// The entry point of dist/piecework.js.

import { loadModule } from "./element/module.ts";

void loadModule();
