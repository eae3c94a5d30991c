// Run by runtime.py, in the folder where it has unpacked the downloads. Compiles Python's library
// and the wheels to bytecode, which every visitor's browser would otherwise do at every start.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const COMPILE = `
import marshal, re, zipfile
from importlib.util import MAGIC_NUMBER
from pathlib import Path

UNUSED = re.compile(
    r"(^|/)tests?/|[.](pyi|pxd|h|a|c)$|/licenses/|/RECORD$"
    r"|^(_pyrepl|dbm|multiprocessing|pydoc_data|sqlite3|unittest|wsgiref|xmlrpc)/"
    r"|^(_pydecimal|_pyio|doctest|ftplib|imaplib|mailbox|optparse|pdb|pickletools|smtplib)[.]"
    r"|^numpy/(f2py|testing|_pyinstaller|_core/(lib|include)|random/_examples)/"
    r"|^numpy/_core/_(simd|[a-z_]+_tests)[.]"
)

def pack(target, files):
    # Stored as they are, since gzip does better on the whole.
    with zipfile.ZipFile(target, "w") as packed:
        for name, data in sorted(files):
            if name.endswith("/") or UNUSED.search(name):
                continue
            if name.endswith(".py"):
                code = compile(data, name, "exec", dont_inherit=True, optimize=2)
                name, data = name + "c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            packed.writestr(zipfile.ZipInfo(name), data)

with zipfile.ZipFile("/here/pyodide/python_stdlib.zip") as source:
    pack("/here/stdlib.zip", [(name, source.read(name)) for name in source.namelist()])
wheels = Path("/here/libraries")
paths = [path for path in wheels.rglob("*") if path.is_file()]
pack("/here/libraries.zip", [(str(path.relative_to(wheels)), path.read_bytes()) for path in paths])
`;

const { loadPyodide } = await import(pathToFileURL("pyodide/pyodide.mjs").href);
const python = await loadPyodide();
python.mountNodeFS("/here", process.cwd());
python.runPython(COMPILE);

// The lock file lists hundreds of packages, none of which is loaded.
const { info } = JSON.parse(readFileSync("pyodide/pyodide-lock.json", "utf8"));
writeFileSync("pyodide-lock.json", JSON.stringify({ info, packages: {} }));

const wabt = await (await import(pathToFileURL("wabt/index.js").href)).default();
const kernel = wabt.parseWat("products.wat", readFileSync(new URL("products.wat", import.meta.url), "utf8"));
writeFileSync("products.wasm", kernel.toBinary({}).buffer);
