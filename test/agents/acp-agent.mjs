// An ACP agent that plays the list of acts in its argument.
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';

const acts = JSON.parse(process.argv[2]);
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
let cancel;
const cancelled = new Promise((resolve) => {
  cancel = resolve;
});

async function play({ params: { sessionId }, client }) {
  const send = (update) => client.notify('session/update', { sessionId, update });
  const say = (text) => send({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  for (const act of acts) {
    if (act.send) await send(act.send);
    if (act.end) return { stopReason: 'end_turn', ...act.end };
    if (act.say) await say(act.say);
    if (act.cost)
      await send({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: act.cost, currency: 'USD' } });
    if (act.error) throw new RequestError(act.error.code, act.error.message, act.error.data);
    if (act.ask) {
      const toolCall = { toolCallId: 'call', ...act.ask };
      const { outcome } = await client.request('session/request_permission', { sessionId, toolCall, options: OPTIONS });
      await say(`${outcome.optionId} `);
    }
    if (act.hang) return cancelled.then(() => say('Cancelled.')).then(() => ({ stopReason: 'cancelled' }));
  }
  return { stopReason: 'end_turn' };
}

console.log('A banner, which is no JSON');
agent({ name: 'scripted' })
  .onRequest('initialize', () => ({ protocolVersion: PROTOCOL_VERSION }))
  .onRequest('session/new', () => ({ sessionId: 'one' }))
  .onRequest('session/prompt', play)
  .onNotification('session/cancel', () => cancel())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
