// Prints the folders that hold kubectl, helm and promtool, in the form of PATH, installing what is missing.
import { delimiter, dirname } from "node:path";
import { optionalProgram, program } from "./programs.ts";

const paths = [await program("kubectl"), await optionalProgram("helm"), await optionalProgram("promtool")];
console.log(paths.flatMap((path) => (path ? dirname(path) : [])).join(delimiter));
