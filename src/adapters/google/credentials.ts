import { PassThroughClient } from "google-auth-library";

/** An http:// endpoint is an emulator, and must not be sent a token. */
export const isEmulator = (endpoint: string | undefined): boolean => endpoint?.startsWith("http:") ?? false;

/** For a client's options. Where this adds nothing, the client finds Application Default Credentials. */
export function credentialsFor(emulated: boolean): object {
  return emulated ? { authClient: new PassThroughClient() } : {};
}
