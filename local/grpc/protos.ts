import { createRequire } from 'node:module';
import type { INamespace } from 'protobufjs';

const require = createRequire(import.meta.url);
const { Root, Writer } = require('protobufjs/light') as typeof import('protobufjs');

export interface Codec<Message> {
  decode(bytes: Buffer): Message;
  encode(message: Message): Buffer;
}

/** Reads the message definitions that one of Google's clients ships. */
export function loadProtos(file: string, packageName: string): <Message>(name: string) => Codec<Message> {
  const root = Root.fromJSON(require(file) as INamespace);
  return <Message>(name: string): Codec<Message> => {
    const type = root.lookupType(`${packageName}.${name}`);
    return {
      decode: (bytes) => type.decode(bytes) as Message,
      encode: (message) => type.encode(message as object).finish() as Buffer,
    };
  };
}

/** Builds a message from fields that are encoded already, by field number, to spare decoding them. */
export function joinFields(...fields: [number: number, bytes: Buffer | undefined][]): Buffer {
  const writer = Writer.create();
  const lengthDelimited = 2;
  for (const [number, bytes] of fields)
    if (bytes) writer.uint32((number << 3) | lengthDelimited).bytes(bytes);
  return writer.finish() as Buffer;
}
