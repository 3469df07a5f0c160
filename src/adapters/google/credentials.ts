import { PassThroughClient } from "google-auth-library";

/** An http:// endpoint is an emulator, and must not be sent a token. */
export const isEmulator = (endpoint: string | undefined): boolean => endpoint?.startsWith("http:") ?? false;

/** Returns options for a Google client. If they are empty, the client uses Application Default Credentials. */
export function credentialsFor(emulated: boolean): object {
  return emulated ? { authClient: new PassThroughClient() } : {};
}
