/** The daemon takes a body of 1 MiB. Browsers may ignore the rate that is asked for, so the bytes are counted too. */
const MAX_BYTES = 950_000;
const BITS_A_SECOND = 24_000;
const SLICE_MS = 500;

export interface Recorder {
  /** Resolves once it was stopped, is full, or has lost its microphone. */
  recording: Promise<Blob>;
  stop(): void;
}

/** Throws an error whose message says what to do. */
export async function record(): Promise<Recorder> {
  if (!navigator.mediaDevices) throw new Error("Browsers allow a microphone only on HTTPS or on localhost.");
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(({ name }: DOMException) => {
    const isDenied = name === "NotAllowedError";
    throw new Error(isDenied ? "Allow the microphone in this site's settings." : "No microphone could be opened.");
  });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: BITS_A_SECOND });
  const slices: Blob[] = [];
  const stop = (): void => {
    if (recorder.state !== "inactive") recorder.stop();
    for (const track of stream.getTracks()) track.stop();
  };
  recorder.ondataavailable = ({ data }) => {
    slices.push(data);
    if (slices.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES) stop();
  };
  const recording = new Promise<Blob>((resolve) => {
    recorder.onstop = () => resolve(new Blob(slices, { type: slices[0]?.type }));
  });
  recorder.start(SLICE_MS);
  return { recording, stop };
}

export const playTime = (seconds: number): string =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
