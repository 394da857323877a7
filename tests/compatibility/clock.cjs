// Preloaded into a server, and into its worker thread. Its clock runs on, from another date.
const RealDate = Date;
const offset = Number(process.env.CLOCK_OFFSET_MS);
const now = () => RealDate.now() + offset;

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) =>
    Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, key) => (key === 'now' ? now : target[key]),
});
