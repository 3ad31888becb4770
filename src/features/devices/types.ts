export const DEVICES_PATH = "/api/v1/devices";
export const MAX_NAME_LENGTH = 60;

export interface Device {
  id: string;
  name: string;
  /** Milliseconds since 1970, like `used_at`, which is right to the minute. */
  paired_at: number;
  used_at: number;
}

export interface DeviceList {
  devices: Device[];
  /** The id of the one that asked. */
  current?: string;
  /** Where other machines reach paw, if they can. */
  public_url?: string;
}

export interface Invitation {
  /** The id of the device that will use it. */
  id: string;
  code: string;
  url: string;
  expires_in_seconds: number;
}

/** Whether an address means, to a phone, the phone itself. */
export const isLoopbackUrl = (url: string): boolean => /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
