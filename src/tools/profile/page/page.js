'use strict';

/**
 * @typedef {{process: string, name: string, bars: number[]}} Lane
 *   `bars` has four numbers a bar: start, length, label and the count of spans merged in it.
 * @typedef {{text: string, activity: number}} Label
 * @typedef {{kind: string, file: string, line: number, variable: string, bytes: number,
 *   count: number, wasted_ns: number, estimated: boolean, problem: string, advice: string,
 *   source: {line: number, text: string}[]}} Finding
 * @typedef {{program: string, pid: number, rank: ?number, finished: boolean,
 *   devices: {name: string}[]}} Process
 * @typedef {Record<string, any>} Row
 * @typedef {{title: string, key: string, show?: (value: any, row: Row) => string,
 *   text?: boolean}} Column
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{processes: Process[], kernels: Row[], variables: Row[], findings: Finding[],
 *   timeline: {lanes: Lane[], labels: Label[]}}} */
const profile = JSON.parse(byId('profile').textContent ?? '');

/** @param {string} tag @param {string} className @param {(Node|string)[]} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} value @param {number} step @param {string[]} units */
function scaled(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= step && unit < units.length - 1; unit++) value /= step;
  return `${value.toFixed(unit === 0 ? 0 : 1)} ${units[unit]}`;
}

/** @param {number} nanoseconds */
const duration = (nanoseconds) => scaled(nanoseconds, 1000, ['ns', '\u00b5s', 'ms', 's']);
/** @param {number} bytes */
const byteSize = (bytes) => scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);

/** @param {HTMLElement} table @param {Column[]} columns @param {Row[]} rows */
function showTable(table, columns, rows) {
  const body = element('tbody', '');
  /** @param {Column} column @param {Row} row */
  const cell = (column, row) =>
    element('td', column.text ? 'text' : '', (column.show ?? String)(row[column.key], row));
  const fill = () =>
    body.replaceChildren(...rows.map((row) => element('tr', '', ...columns.map((c) => cell(c, row)))));
  /** @type {HTMLElement[]} */
  const headings = columns.map((column) => {
    const heading = element('th', column.text ? 'text' : '', element('button', '', column.title));
    heading.onclick = () => {
      const sign = heading.getAttribute('aria-sort') === 'descending' ? 1 : -1;
      for (const other of headings) other.removeAttribute('aria-sort');
      heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
      const key = column.key;
      rows.sort((a, b) => sign * (a[key] > b[key] ? 1 : a[key] < b[key] ? -1 : a.line - b.line));
      fill();
    };
    return heading;
  });
  table.append(element('thead', '', element('tr', '', ...headings)), body);
  fill();
}

function showTables() {
  /** @param {number} count */
  const known = (count) => count ? String(count) : '-';
  /** @type {Column} */
  const place = {title: 'Line', key: 'file', text: true, show: (file, row) => file ? `${file}:${row.line}` : '-'};
  /** @type {Column[]} */
  const costs = [
    {title: 'Time', key: 'time_ns', show: duration},
    {title: 'To device', key: 'bytes_to_device', show: byteSize},
    {title: 'From device', key: 'bytes_from_device', show: byteSize},
  ];
  showTable(byId('kernels'), [
    {title: 'Kernel', key: 'title', text: true}, place, {title: 'Calls', key: 'calls'}, ...costs,
    {title: 'Teams', key: 'teams', show: known}, {title: 'Threads', key: 'threads', show: known},
    {title: 'Occupancy', key: 'occupancy', show: (share) => share === null ? '-' : `${Math.round(share * 100)}%`},
    {title: 'Migrated pages', key: 'migrated_pages'},
  ], profile.kernels);
  showTable(byId('variables'), [
    {title: 'Variable', key: 'variable', text: true}, place,
    {title: 'Allocations', key: 'allocations'}, {title: 'Copies', key: 'copies'}, ...costs,
    {title: 'Bandwidth', key: 'gigabytes_per_second', show: (rate) => `${rate.toFixed(1)} GB/s`},
  ], profile.variables);
}

/** @param {Finding} finding */
function describeFinding(finding) {
  const cost = [`${finding.count}\u00d7`, finding.bytes ? byteSize(finding.bytes) : '',
    (finding.estimated ? 'about ' : '') + duration(finding.wasted_ns)];
  const advice = finding.advice.split('`').map((part, i) => (i % 2 ? element('code', '', part) : part));
  const words = element('div', '',
    element('p', '', element('span', 'kind', finding.kind), element('b', '', finding.variable),
      ` at ${finding.file}:${finding.line}`),
    element('p', 'note', `${finding.problem} (${cost.filter(Boolean).join(', ')})`),
    element('p', '', ...advice));
  const lines = finding.source.map(({line, text}) =>
    element('div', line === finding.line ? 'marked' : '', `${String(line).padStart(4)} ${text}`));
  return element('div', 'finding', words, lines.length ? element('pre', '', ...lines) : '');
}

class Timeline {
  static GUTTER = 230;
  static ROW = 22;
  static COLOURS = ['#7a8494', '#d9822b', '#2b7bd9'];

  /** @param {HTMLCanvasElement} canvas @param {Lane[]} lanes @param {Label[]} labels */
  constructor(canvas, lanes, labels) {
    this.canvas = canvas;
    this.lanes = lanes;
    this.labels = labels;
    this.first = Infinity;
    this.last = 1;
    for (const {bars} of lanes) {
      for (let i = 0; i < bars.length; i += 4) {
        this.first = Math.min(this.first, bars[i]);
        this.last = Math.max(this.last, bars[i] + bars[i + 1]);
      }
    }
    this.first = Math.min(this.first, this.last - 1);
    this.start = this.first;
    this.length = this.last - this.first;
    this.listen();
    this.draw();
  }

  get width() {
    return Math.max(1, this.canvas.clientWidth - Timeline.GUTTER);
  }

  listen() {
    /** @param {MouseEvent} event */
    const shareAt = (event) => Math.max(0, event.offsetX - Timeline.GUTTER) / this.width;
    this.canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 0.8 : 1.25, shareAt(event));
    });
    this.canvas.onpointermove = (event) => {
      if (event.buttons) this.pan(-event.movementX / this.width);
      else this.hover(Math.floor(event.offsetY / Timeline.ROW) - 1, shareAt(event));
    };
    this.canvas.onkeydown = (event) => {
      if (event.key === '+' || event.key === '-') this.zoom(event.key === '+' ? 0.5 : 2, 0.5);
      if (event.key === 'ArrowLeft') this.pan(-0.2);
      if (event.key === 'ArrowRight') this.pan(0.2);
    };
    byId('whole-run').onclick = () => this.zoom(Infinity, 0);
    window.onresize = () => this.draw();
  }

  /** @param {number} factor @param {number} share of the width that stays put */
  zoom(factor, share) {
    const length = Math.min(Math.max(this.length * factor, 100), this.last - this.first);
    this.start += (this.length - length) * share;
    this.length = length;
    this.pan(0);
  }

  /** @param {number} share of the width */
  pan(share) {
    this.start = Math.max(this.first, Math.min(this.start + share * this.length, this.last - this.length));
    this.draw();
  }

  /** @param {number} row @param {number} share */
  hover(row, share) {
    const time = this.start + share * this.length;
    const slack = this.length / this.width;
    const bars = this.lanes[row]?.bars ?? [];
    let text = '';
    for (let i = 0; i < bars.length && !text; i += 4) {
      if (time < bars[i] - slack || time > bars[i] + bars[i + 1] + slack) continue;
      const others = bars[i + 3] > 1 ? ` and ${bars[i + 3] - 1} more` : '';
      text = `${this.labels[bars[i + 2]].text}${others}: ${duration(bars[i + 1])} at ${duration(bars[i])}`;
    }
    byId('hovered').textContent = text;
  }

  draw() {
    const {GUTTER, ROW} = Timeline;
    const height = (this.lanes.length + 1) * ROW;
    this.canvas.style.height = `${height}px`;
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '12px system-ui, sans-serif';
    pen.fillStyle = getComputedStyle(this.canvas).color;
    for (let tick = 0; tick < 8; tick++) {
      const x = GUTTER + tick * this.width / 8;
      pen.fillRect(x, 4, 1, ROW - 6);
      pen.fillText(`+${duration(tick * this.length / 8)}`, x + 4, 15);
    }
    this.lanes.forEach((lane, row) => {
      const name = profile.processes.length > 1 ? `${lane.process}: ${lane.name}` : lane.name;
      pen.fillText(name, 0, (row + 1) * ROW + 15, GUTTER - 8);
    });
    this.lanes.forEach((lane, row) => this.drawLane(pen, lane, (row + 1) * ROW));
    byId('range').textContent = `${duration(this.length)} from ${duration(this.start)}`;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Lane} lane @param {number} top */
  drawLane(pen, {bars}, top) {
    const scale = this.width / this.length;
    pen.fillStyle = '#8881';
    pen.fillRect(Timeline.GUTTER, top + 2, this.width, Timeline.ROW - 4);
    let painted = -1;
    for (let i = 0; i < bars.length; i += 4) {
      const left = Math.max(0, (bars[i] - this.start) * scale);
      const right = Math.min(this.width, (bars[i] + bars[i + 1] - this.start) * scale);
      if (right < left || (right - left < 1 && Math.floor(left) === painted)) continue;
      painted = Math.floor(left);
      const {text, activity} = this.labels[bars[i + 2]];
      pen.fillStyle = Timeline.COLOURS[activity];
      pen.fillRect(Timeline.GUTTER + left, top + 2, Math.max(1, right - left - 1), Timeline.ROW - 4);
      const label = right - left > 40 ? text : '';
      pen.fillStyle = 'white';
      if (label) pen.fillText(label.slice(0, (right - left) / 7), Timeline.GUTTER + left + 3, top + 15);
    }
  }
}

/** @param {Process} process */
function describeProcess(process) {
  const number = process.rank === null ? `pid ${process.pid}` : `rank ${process.rank}`;
  const devices = process.devices.map((device) => ` on ${device.name}`).join(' and');
  return `${process.program} (${number})${devices}${process.finished ? '' : ', which did not run to its end'}`;
}

byId('processes').textContent = profile.processes.map(describeProcess).join('; ');
showTables();
byId('findings').append(...profile.findings.map(describeFinding), profile.findings.length ? '' : 'None.');
new Timeline(/** @type {HTMLCanvasElement} */ (byId('timeline')), profile.timeline.lanes, profile.timeline.labels);
