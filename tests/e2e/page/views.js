// The flame graph, the table and the details, on profiles whose figures are known.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import { exportedAs, HOSTILE_NAME } from '../../support/browser-programs.js';
import { assemble, assembleCase, report, root } from '../../support/cli.js';
import {
  cellsOf,
  chooseFile,
  drop,
  errorsOf,
  fileWith,
  fill,
  framesOf,
  manyFunctions,
  pick,
  press,
  pressRun,
  rowsOf,
  textOf,
  workEnded,
} from '../../support/page.js';
import { open, runFile } from './suite.js';

const work = (instructions) => '(drop (i32.const 0))'.repeat(instructions / 2);

/** Of 100 instructions, `left` takes 62 and `right` 36, each with its calls of `leaf`. */
const FORK = `(module
  (func $leaf ${work(20)})
  (func $left (call $leaf) (call $leaf) ${work(20)})
  (func $right (call $leaf) (call $idle) ${work(14)})
  (func $idle)
  (func $main (export "_start") (call $right) (call $left)))`;

async function showFork(t) {
  const page = await open(t);
  await runFile(page, assemble(FORK));
  await pick(page, 'metric', 'instructions');
  return page;
}

const widthsOf = async (page, selector) =>
  (await framesOf(page, selector)).map(({ name, share }) => `${name} ${share}`);
const namesOf = async (page) => (await rowsOf(page)).map(([name]) => name);

test('the flame graph is to scale in each metric, zooms, and marks what is searched for', async (t) => {
  const page = await showFork(t);
  assert.deepEqual(await widthsOf(page), ['all 100', 'main 100', 'left 62', 'right 36', 'leaf 40', 'leaf 20']);
  await fill(page, '#search', 'LE');
  assert.deepEqual(await widthsOf(page, '.match'), ['left 62', 'leaf 40', 'leaf 20']);
  assert.equal(await textOf(page, '#matches'), '3 functions, 82.0%');
  await fill(page, '#search', '(.*');
  assert.equal(await textOf(page, '#matches'), '0 functions, 0.0%');
  await fill(page, '#search', '');

  await page.hover('#flame [name=right]');
  assert.equal(await textOf(page, '#tooltip'), 'rightTotal 36 (36.0%) · Self 16 (16.0%) · Calls 1');
  await page.click('#flame [name=right]');
  assert.deepEqual(await widthsOf(page), ['all 100', 'main 100', 'right 100', 'leaf 56']);
  assert.equal(await textOf(page, '#details-name'), 'right');
  await pick(page, 'metric', 'calls');
  assert.deepEqual(await widthsOf(page), ['all 100', 'main 100', 'right 100', 'leaf 33', 'idle 33']);
  await page.click('#reset-zoom');
  assert.deepEqual((await widthsOf(page)).slice(2, 4), ['right 43', 'left 43']);
});

test('the keyboard works the flame graph, the table and the splitters', async (t) => {
  const page = await showFork(t);
  await page.focus('#flame');
  await press(page, 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'ArrowUp');
  assert.match(await textOf(page, '#flame-readout'), /^rightTotal 36/);
  await press(page, 'ArrowDown', 'Enter');
  assert.deepEqual(await widthsOf(page, '.call'), ['leaf 100']);
  await press(page, 'Backspace');
  assert.deepEqual(await widthsOf(page, '.call'), ['right 100', 'leaf 56']);
  await press(page, 'Escape');
  assert.equal((await widthsOf(page, '.call')).length, 6);

  const height = () => page.$eval('#flame', ({ clientHeight }) => clientHeight);
  const before = await height();
  await press(page, 'Tab', 'ArrowDown');
  assert.ok((await height()) > before);

  await press(page, 'Tab', 'Tab', 'End', 'Home', 'ArrowDown', 'Enter');
  assert.equal(await textOf(page, '#details-name'), 'left');
  assert.deepEqual(await widthsOf(page, '.call'), ['left 100', 'leaf 65']);
  await press(page, 'Tab', 'Enter');
  assert.deepEqual(await namesOf(page), ['idle', 'leaf', 'left', 'main', 'right']);
});

test('the table sorts, and callers and callees count recursion once', async (t) => {
  const page = await showFork(t);
  assert.deepEqual(await namesOf(page), ['leaf', 'left', 'right', 'main', 'idle']);
  await page.click('#total-heading');
  assert.deepEqual(await namesOf(page), ['main', 'left', 'leaf', 'right', 'idle']);
  await page.click('#total-heading');
  assert.deepEqual(await namesOf(page), ['idle', 'right', 'leaf', 'left', 'main']);

  await page.click('#functions .row:nth-child(3)');
  assert.deepEqual(await cellsOf(page, '#callers'), ['left 40 2', 'right 20 1']);
  assert.deepEqual(await cellsOf(page, '#callees'), ['None']);
  await page.click('#callers tr:last-child button');
  assert.deepEqual(await cellsOf(page, '#callees'), ['leaf 20 1', 'idle 0 1']);

  await runFile(page, assembleCase('recursion.wat'), 'run');
  await fill(page, '#search', 'fib');
  assert.deepEqual(await rowsOf(page), [['fib', 197015, 197015, 21891]]);
  assert.deepEqual(await cellsOf(page, '#callers'), ['run 197,015 1', 'fib 197,002 21,890']);
});

test('a saved profile opens, gzipped too, and a bad one leaves it on show', async (t) => {
  const page = await open(t);
  const path = join(root, 'tests/cases/profile-v1.json');
  const { functions } = await report(path);
  const expected = functions.map(({ name, calls }) => `${name} ${calls}`).sort();
  const shown = async () => (await rowsOf(page)).map((row) => `${row[0]} ${row[3]}`).sort();
  const gzipped = gzipSync(readFileSync(path));
  for (const file of [path, fileWith('saved.json.gz', gzipped)]) {
    await chooseFile(page, file);
    assert.match(await workEnded(page), /^Opened/);
    assert.deepEqual(await shown(), expected);
  }

  for (const [name, content, cause] of [
    ['cut.json.gz', gzipped.subarray(0, 100), /^cannot open cut\.json\.gz: .*truncated/],
    ['other.json', '{}', /^cannot open other\.json: .*profile/],
  ]) {
    await chooseFile(page, fileWith(name, content));
    assert.equal(await workEnded(page), 'Could not open');
    assert.match((await errorsOf(page))['profile-error'], cause);
  }
  assert.equal(await textOf(page, '#profile-name'), 'saved.json.gz');
  assert.deepEqual(await shown(), expected);
});

test('Run and Stop stay in view in a low window', async (t) => {
  const page = await open(t);
  await page.click('#filters summary');
  await page.setViewport({ width: 1000, height: 400 });
  const isOnTop = (button) => {
    button.form.scrollTop = 0;
    const { x, y, width, height } = button.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === button;
  };
  assert.ok(await page.$eval('#run', isOnTop));
});

test('names stay text everywhere, and do not widen a narrow window', async (t) => {
  const page = await open(t);
  await page.setViewport({ width: 360, height: 700 });
  const name = HOSTILE_NAME + 'W'.repeat(200);
  await runFile(page, assemble(exportedAs(name), `<img src=x>${'W'.repeat(100)}.wasm`));
  await page.hover('#flame g:last-child');
  for (const place of ['#tooltip b', '#whole-name']) assert.equal(await textOf(page, place), name, place);
  for (const place of ['#functions .name', '#flame g:last-child', '#details-name']) {
    assert.match(await textOf(page, place), /^<img src=x .*>\n%c%s.*W{20}/, place);
  }
  assert.equal(await page.$('img[src=x]'), null);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), true);
});

const selectedRowOf = (page) => textOf(page, '#functions [aria-selected=true] .name');

test('the details are of a row in view, in every metric', async (t) => {
  const page = await open(t);
  const heavy = `(func $heavy ${work(1000)}) (func (export "run") (call 0) (call $heavy))`;
  await runFile(page, assemble(manyFunctions({ count: 200, fanOut: 4 }).replace(/\)$/, `${heavy})`)), 'run');
  for (const metric of ['calls', 'instructions']) {
    await pick(page, 'metric', metric);
    assert.equal(await textOf(page, '#details-name'), (await namesOf(page))[0]);
  }
  await page.click('#functions .row');
  await pick(page, 'metric', 'calls');
  await fill(page, '#search', 'f199');
  await fill(page, '#search', '');
  await pick(page, 'metric', 'instructions');
  assert.deepEqual([await selectedRowOf(page), await textOf(page, '#details-name')], ['f199', 'f199']);
});

test('Enter in the search prefers the exact name, and a new profile ends the search', async (t) => {
  const page = await open(t);
  const wat = `(module (func $parse) (func $parse_all ${work(20)}) (func (export "_start") (call 0) (call 1)))`;
  await runFile(page, assemble(wat));
  await pick(page, 'metric', 'calls');
  await page.type('#search', 'parse\n');
  assert.deepEqual(await widthsOf(page, '.call'), ['parse 100']);
  await pressRun(page);
  assert.deepEqual([await page.$eval('#search', ({ value }) => value), (await namesOf(page)).length], ['', 3]);
});

test('a double click zooms to the frame that it began on', async (t) => {
  const page = await showFork(t);
  await page.click('#flame [name=left]');
  await page.click('#flame [name=main]', { count: 2 });
  assert.equal((await widthsOf(page, '.call'))[0], 'main 100');
  await runFile(page, assembleCase('recursion.wat'), 'run');
  const deep = (await page.$$('#flame [name=fib]'))[7];
  await deep.click();
  const once = await widthsOf(page);
  await page.click('#reset-zoom');
  await (await page.$$('#flame [name=fib]'))[7].click({ count: 2 });
  assert.deepEqual(await widthsOf(page), once);
});

test('in a narrow window a zoom, the name of its frame and the Download menu are all in sight', async (t) => {
  const page = await showFork(t);
  await page.setViewport({ width: 400, height: 600 });
  const isInSight = (selector) =>
    page.$eval(selector, (element) => {
      const { top, left, right, bottom } = element.getBoundingClientRect();
      const isWhole = element.scrollWidth <= element.clientWidth;
      return isWhole && top >= 0 && left >= 0 && right <= innerWidth && bottom <= innerHeight + 1;
    });
  await page.$eval('#details', (details) => details.scrollIntoView());
  await page.click('#zoom-to-function');
  assert.deepEqual([await isInSight('#flame'), await isInSight('#flame-readout b')], [true, true]);
  await page.click('#download');
  assert.ok(await isInSight('#formats'));
  await press(page, 'Escape');
});

test('in a narrow window the headings keep to their columns, and every tab is in sight', async (t) => {
  const page = await showFork(t);
  await page.click('#keep-base');
  // It has no allocator, so a badge widens the last tab.
  await page.click('#memory');
  await pressRun(page);
  await page.waitForSelector('#changes-tab:not([hidden])');
  await pick(page, 'panel', 'functions');
  await pick(page, 'metric', 'instructions');
  await page.setViewport({ width: 400, height: 600 });
  assert.equal(await textOf(page, '#capabilities-missed'), '1 unavailable');
  const tooWide = await page.$$eval('html, #table th', (all) =>
    all.filter((one) => one.scrollWidth > one.clientWidth).map(({ dataset, tagName }) => dataset.column ?? tagName),
  );
  assert.deepEqual(tooWide, []);
});

test('typing in the search leaves the details alone while the selection stays', async (t) => {
  const page = await showFork(t);
  const row = await page.$('#details-figures tr');
  await fill(page, '#search', (await textOf(page, '#details-name')).slice(0, -1));
  assert.ok(await row.evaluate(({ isConnected }) => isConnected));
  assert.equal(await selectedRowOf(page), await textOf(page, '#details-name'));
});

test('bytes are exact in the details and the tooltip', async (t) => {
  const page = await open(t);
  await page.click('#memory');
  const wat = `(module (memory (export "memory") 1)
    (func $malloc (param i32) (result i32) (i32.const 16)) (func $free (param i32))
    (func $main (export "_start") (drop (call $malloc (i32.const 12345)))))`;
  await runFile(page, assemble(wat));
  await pick(page, 'metric', 'allocated');
  assert.ok((await cellsOf(page, '#details-figures')).includes('Allocated 12,345 B 12,345 B'));
  await page.hover('#flame [name=main]');
  assert.match(await textOf(page, '#tooltip'), /Total 12,345 B/);
});

test('long names are short, keep their own part in view, differ from their namesakes, and show whole on demand', async (t) => {
  const text = 'std::__2::basic_string<char, std::__2::char_traits<char>, std::__2::allocator<char>>';
  const long = (type) =>
    `void std::__2::vector<${type}, std::__2::allocator<${text}>>::__push_back_slow_path(${text}&&)`;
  const wat = `(module ${'(func)'.repeat(4)} (func (export "_start") (call 0) (call 1) (call 2) (call 3)))`;
  const symbols = [long('int'), long('float'), 'helper', 'helper', 'main'].map((name, index) => `${index}:${name}\n`);
  const page = await open(t);
  await drop(page, [assemble(wat, 'names.wasm'), fileWith('names.js.symbols', symbols.join(''))]);
  await pressRun(page);
  await page.click('#clear-inputs');
  await page.setViewport({ width: 400, height: 700 });
  await fill(page, '#search', 'push_back');
  const names = await namesOf(page);
  assert.equal(new Set(names).size, 2);
  assert.ok(
    names.every((name) => name.length < 80),
    `${names}`,
  );
  const [scope, own] = await page.$$eval('#functions .name > *', (parts) => parts.map((part) => part.clientWidth));
  assert.ok(own > 4 * scope, `${own} pixels beside ${scope}`);
  await page.click('#details-whole summary');
  assert.ok([long('int'), long('float')].includes(await textOf(page, '#whole-name')));

  await fill(page, '#search', 'helper');
  const places = await page.$$eval('#functions .name', (cells) => cells.map(({ dataset }) => dataset.place));
  assert.deepEqual(places.sort(), ['#2', '#3']);
});

test("sums that lack Go's unseen callers are marked as lower bounds", async (t) => {
  const nodes = ['(root)', 'run', 'wasm_pc_f_loop', 'main.main', 'main.work'].map((functionName, id) => ({
    id,
    callFrame: { functionName, url: id > 0 ? 'wasm://wasm/go' : '', lineNumber: 0, columnNumber: id },
    children: id < 4 ? [id + 1] : [],
  }));
  const profile = { nodes, startTime: 0, endTime: 3000, samples: [4, 4], timeDeltas: [1000, 1000] };
  const page = await open(t);
  await drop(page, [fileWith('go.cpuprofile', JSON.stringify(profile))]);
  assert.equal(await workEnded(page), 'Opened go.cpuprofile');
  await fill(page, '#search', 'main.main');
  assert.match(await textOf(page, '#matches'), /^1 function, ≥ 100/);
  await page.click('#functions .name');
  assert.match(await textOf(page, '#callees'), /main\.work≥ 2/);
  assert.match(await textOf(page, '#functions'), /–/);
});
