import { Fragment, h } from 'preact';
import { useState } from 'preact/hooks';
import { post } from '../api.js';
import { useLive } from '../live.js';
import { amend, go, home, link } from '../route.js';
import { anchor, button, Copy, errorBox, heading, note, section, toggle, unlessReader, useAction } from '../ui.js';
import { chartable } from './chart.js';
import { loadSample, SAMPLE } from './sample.js';

/**
 * For each sender: what to do, and the lines to paste.
 * @param {string} user empty on a server without logins
 * @returns {Record<string, [string, string]>}
 */
const senders = (user) => ({
  Prometheus: [
    'Add this to prometheus.yml. Samples arrive in the stream metrics.',
    `remote_write:\n  - url: ${home}api/v1/write${user && `\n    basic_auth: {username: ${JSON.stringify(user)}, password: PASSWORD}`}`,
  ],
  Telegraf: [
    'Add this to telegraf.conf. Each measurement becomes a stream.',
    `[[outputs.influxdb_v2]]\n  urls = ["${home.slice(0, -1)}"]\n  token = ${JSON.stringify(user ? `${user}:PASSWORD` : 'none')}\n  organization = "tufa"\n  bucket = "tufa"`,
  ],
  OpenTelemetry: [
    'Give your program this environment. Samples arrive in the stream metrics.',
    `OTEL_EXPORTER_OTLP_METRICS_PROTOCOL=http/protobuf\nOTEL_EXPORTER_OTLP_METRICS_ENDPOINT=${home}v1/metrics${user && '\nOTEL_EXPORTER_OTLP_METRICS_HEADERS="Authorization=Basic%20BASE64_OF_USER:PASSWORD"'}`,
  ],
  curl: [
    'Create a stream, and send it JSON or CSV.',
    `curl ${user && '-u USER '}${home}api/sql -d 'CREATE STREAM sensor (time TIMESTAMP, device VARCHAR, temp DOUBLE)'\ncurl ${user && '-u USER '}${home}api/insert/sensor -d '{"time": "2025-01-01T08:00:00Z", "device": "a", "temp": 71.5}'`,
  ],
});

/** @param {{status: Status}} props */
function Upload({ status }) {
  const { act, isBusy, error } = useAction();
  const [file, setFile] = useState(/** @type {File | null} */ (null));
  const [stream, setStream] = useState('');
  /** @param {Event} event */
  function onChange(event) {
    const chosen = /** @type {HTMLInputElement} */ (event.target).files?.[0] ?? null;
    setFile(chosen);
    setStream(
      (chosen?.name ?? '')
        .replace(/\..*/, '')
        .replace(/[^\p{L}\d]+/gu, '_')
        .toLowerCase(),
    );
  }
  /** @param {Event} event */
  const onInput = (event) => setStream(/** @type {HTMLInputElement} */ (event.target).value);
  /** @param {File} chosen */
  async function upload(chosen) {
    await post(`console/upload?${new URLSearchParams({ stream, file: chosen.name })}`, chosen);
    go(link('chart', { stream }));
  }
  return section(
    'Upload a file',
    null,
    note('CSV or JSON with a column of times, up to 64 MiB. It becomes a new stream.'),
    h(
      'div',
      { class: 'tools' },
      h('input', { type: 'file', 'aria-label': 'File', onChange }),
      file && h('input', { 'aria-label': 'Name of the stream', value: stream, onInput }),
      file &&
        button(isBusy ? 'Uploading…' : 'Upload', () => act(() => upload(file)), {
          class: 'primary',
          disabled: isBusy || !stream,
          ...unlessReader(status),
        }),
    ),
    errorBox(error),
  );
}

/** @param {PageProps} props */
export function StartPage({ query, status }) {
  const { act, isBusy, error } = useAction();
  const streams = chartable(useLive('objects', {}).data ?? []);
  const all = senders(status.user);
  const sender = Object.keys(all).find((name) => name === query.sender) ?? 'Prometheus';
  const [advice, lines] = all[sender];
  async function sample() {
    if (!streams.some(({ name }) => name === SAMPLE)) await loadSample();
    go(link('chart', { stream: SAMPLE }));
  }
  return h(
    Fragment,
    null,
    heading(status.objects ? 'Add data' : 'Welcome to Tufa'),
    note('Bring some data, see which of its keys are unusual, and press New alert to be told next time.'),
    h(
      'div',
      { class: 'pair' },
      section(
        'Try it on sample data',
        null,
        note('Six hours of twelve pumps. Three of them have a fault.'),
        button(isBusy ? 'Loading…' : 'Load sample data', () => act(sample), {
          class: 'primary',
          disabled: isBusy,
          ...unlessReader(status),
        }),
        errorBox(error),
      ),
      h(Upload, { status }),
    ),
    section(
      'Send live metrics',
      h(Copy, { label: 'Copy', text: () => lines }),
      h(
        'div',
        { class: 'joined' },
        Object.keys(all).map((name) => toggle(name, name === sender, () => amend({ sender: name }))),
      ),
      note(advice),
      h('pre', null, lines),
    ),
    streams.length > 0 &&
      section(
        'Next: an alert',
        null,
        h(
          'div',
          { class: 'tools' },
          streams.slice(0, 12).map(({ name }) => anchor(link('rule', { stream: name }), `Watch ${name}`, 'button')),
        ),
      ),
  );
}
