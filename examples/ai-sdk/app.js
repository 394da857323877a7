// An AI SDK app with a stock OpenTelemetry exporter. It imports nothing of Tracegrade.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { generateText, stepCountIs, tool } from 'ai';
import { z } from 'zod';
import { startScriptedModel } from './scripted-model.js';

// It sends to localhost:4318, or to OTEL_EXPORTER_OTLP_ENDPOINT.
const tracing = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
tracing.register();

const model = createOpenAICompatible({ name: 'local', baseURL: await startScriptedModel() })('scripted');

const ORDERS = new Map([
  ['A-1042', 'on its way'],
  ['B-7', 'being packed'],
]);

const getOrder = tool({
  description: 'Looks up an order',
  inputSchema: z.object({ orderId: z.string() }),
  execute: ({ orderId }) => ({ orderId, status: ORDERS.get(orderId) }),
});

for (const prompt of ['Where is order A-1042?', 'Has B-7 left yet?', 'Where is my parcel?']) {
  const { text } = await generateText({
    model,
    prompt,
    tools: { getOrder },
    stopWhen: stepCountIs(3),
    // The functionId becomes the flow's name.
    experimental_telemetry: { isEnabled: true, functionId: 'support', metadata: { userId: 'user-1' } },
  });
  console.log(`${prompt}\n  ${text}`);
}

// Spans that are still queued are lost without this.
await tracing.shutdown();
