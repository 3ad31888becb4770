// The SDK's crypto engine, driven directly. The SDK's own wrapper has one database name for all accounts, and gives
// no moment at which keys could be stored before they are used.
import {
  DecryptionSettings,
  DeviceId,
  DeviceLists,
  EncryptionSettings,
  initAsync,
  MegolmDecryptionError,
  OlmMachine,
  RequestType,
  RoomId,
  ToDeviceRequest,
  TrustRequirement,
  UserId,
} from "@matrix-org/matrix-sdk-crypto-wasm";
import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { onAbort, oneAtATime, SECOND, withDeadline } from "../../src/kit/time.ts";
import type { RoomEvent, Sync } from "./events.ts";
import { type Homeserver, path, Refusal } from "./homeserver.ts";
import { KeyStore } from "./key-store.ts";
import type { Room } from "./rooms.ts";

const EXCHANGE_DEADLINE_MS = 30 * SECOND;
const ROUTES: Partial<Record<RequestType, string>> = {
  [RequestType.KeysUpload]: "/keys/upload",
  [RequestType.KeysQuery]: "/keys/query",
  [RequestType.KeysClaim]: "/keys/claim",
  [RequestType.SignatureUpload]: "/keys/signatures/upload",
};

interface Options {
  server: Homeserver;
  context: AdapterContext;
  user: string;
  device: string;
  /** What `save` was last given. */
  saved: unknown;
  save(keys: string): Promise<void>;
}

interface EngineRequest {
  id: string | undefined;
  type: RequestType;
  body: string;
}

/** paw as a Matrix device. Nothing made with a key leaves before that key is stored, so a kill loses or reuses none. */
export class Device {
  /** Why the last exchange of keys with the server failed. */
  problem: string | undefined;
  readonly #queue = oneAtATime();
  #identitySettled = false;

  private constructor(
    private readonly machine: OlmMachine,
    private readonly store: KeyStore,
    private readonly options: Options,
  ) {}

  static async open(options: Options): Promise<Device> {
    const { user, device: id, saved, save, context } = options;
    const [store] = await Promise.all([KeyStore.restore(saved, save, context.signal), initAsync()]);
    const machine = await OlmMachine.initialize(new UserId(user), new DeviceId(id), store.name);
    const device = new Device(machine, store, options);
    onAbort(context.signal, () => device.#close());
    // Devices that changed while paw was away are not all listed in a sync.
    await machine.markAllTrackedUsersAsDirty();
    await device.#inOrder(() => device.#keepUp());
    return device;
  }

  receive(batch: Sync): Promise<void> {
    const { to_device, device_lists, device_one_time_keys_count, device_unused_fallback_key_types: unused } = batch;
    const { changed = [], left = [] } = device_lists ?? {};
    return this.#inOrder(async () => {
      await this.machine.receiveSyncChanges(
        JSON.stringify(to_device),
        new DeviceLists(userIds(changed), userIds(left)),
        new Map(Object.entries(device_one_time_keys_count ?? {})),
        unused && new Set(unused),
      );
      if (to_device.length > 0) await this.store.save();
      await this.#keepUp();
    });
  }

  decrypt(room: string, event: RoomEvent): Promise<unknown> {
    return this.#inOrder(async () => {
      const anyDevice = new DecryptionSettings(TrustRequirement.Untrusted);
      try {
        const text = JSON.stringify({ ...event, unsigned: undefined });
        return JSON.parse((await this.machine.decryptRoomEvent(text, new RoomId(room), anyDevice)).event);
      } catch (error) {
        throw error instanceof MegolmDecryptionError ? new Error(error.maybe_withheld ?? error.description) : error;
      }
    });
  }

  encrypt(room: Room, content: object, signal: AbortSignal): Promise<object> {
    const { machine } = this;
    return this.#inOrder(async () => {
      const { id, readers } = room;
      await machine.updateTrackedUsers(userIds(readers));
      await this.#sendAll(await machine.outgoingRequests(), signal);
      const claim = await machine.getMissingSessions(userIds(readers));
      if (claim) await this.#sendAll([claim], signal);
      await this.#sendAll(await machine.shareRoomKey(new RoomId(id), userIds(readers), settingsOf(room)), signal);
      const sealed = await machine.encryptRoomEvent(new RoomId(id), "m.room.message", JSON.stringify(content));
      await this.store.save();
      return JSON.parse(sealed);
    });
  }

  /** Publishes paw's keys and fetches other people's. A failure is tried again with the next sync. */
  async #keepUp(): Promise<void> {
    try {
      await withDeadline(EXCHANGE_DEADLINE_MS, this.options.context.signal, async (signal) => {
        await this.#sendAll(await this.machine.outgoingRequests(), signal);
        if (!this.#identitySettled) await this.#crossSign(signal);
      });
      this.problem = undefined;
    } catch (error) {
      this.problem = `encryption keys cannot be exchanged: ${errorMessage(error)}`;
    }
  }

  /** Some clients keep their keys from a device that its account has not signed. An existing identity stays as it is. */
  async #crossSign(signal: AbortSignal): Promise<void> {
    const { machine } = this;
    const { server, context, user, device } = this.options;
    const signed = (await machine.getDevice(new UserId(user), new DeviceId(device)))?.isCrossSignedByOwner();
    const foreign = (await machine.getIdentity(new UserId(user))) && !(await machine.crossSigningStatus()).hasMaster;
    if (!signed && foreign)
      context.log.warn(`${user} has an identity from another client, so paw's device is unsigned`);
    else if (!signed) {
      const { uploadSigningKeysRequest, uploadSignaturesRequest } = await machine.bootstrapCrossSigning(false);
      await this.store.save();
      try {
        await server.post(
          z.unknown(),
          "/keys/device_signing/upload",
          JSON.parse(uploadSigningKeysRequest.body),
          signal,
        );
        await this.#sendAll([uploadSignaturesRequest], signal);
      } catch (error) {
        if (!(error instanceof Refusal) || error.kind === "retry") throw error;
        context.log.warn(`paw's device stays unsigned until the next start: ${errorMessage(error)}`);
      }
    }
    this.#identitySettled = true;
  }

  async #sendAll(requests: EngineRequest[], signal: AbortSignal): Promise<void> {
    if (requests.length === 0) return;
    await this.store.save();
    for (const request of requests) {
      const answer = await this.#send(request, signal);
      if (request.id) await this.machine.markRequestAsSent(request.id, request.type, JSON.stringify(answer));
    }
    await this.store.save();
  }

  #send(request: EngineRequest, signal: AbortSignal): Promise<unknown> {
    const { server } = this.options;
    const body = JSON.parse(request.body);
    if (request instanceof ToDeviceRequest) {
      return server.put(z.unknown(), path`/sendToDevice/${request.event_type}/${request.txn_id}`, body, signal);
    }
    const route = ROUTES[request.type];
    // The other kinds belong to interactive verification and to backups, which paw never starts.
    if (!route) throw new Error(`the crypto engine asked for a request of kind ${RequestType[request.type]}`);
    return server.post(z.unknown(), route, body, signal);
  }

  /** The engine must not share keys for two messages at once. */
  #inOrder<T>(work: () => Promise<T>): Promise<T> {
    return this.#queue(() => {
      this.options.context.signal.throwIfAborted();
      return work();
    });
  }

  #close(): void {
    void this.#queue(() => {
      this.machine.close();
      return this.store.discard();
    });
  }
}

/** The engine consumes each `UserId` that it is given, and refuses a malformed one. */
const userIds = (users: string[]): UserId[] =>
  users.flatMap((user) => {
    try {
      return new UserId(user);
    } catch {
      return [];
    }
  });

function settingsOf({ encryption = {} }: Room): EncryptionSettings {
  const settings = new EncryptionSettings();
  const [ms, messages] = [encryption.rotation_period_ms, encryption.rotation_period_msgs].map(
    (value) => z.int32().positive().safeParse(value).data,
  );
  if (ms) settings.rotationPeriod = BigInt(ms) * 1000n;
  if (messages) settings.rotationPeriodMessages = BigInt(messages);
  return settings;
}
