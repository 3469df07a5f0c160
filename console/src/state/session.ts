import { createStore } from "./store.ts";

const ITEM = "ichido.key";
const LINK = "#key=";

/** The key lasts as long as the tab. It is never a cookie, so no other site can make the browser send it. */
export const session = createStore({ key: sessionStorage.getItem(ITEM), refused: false });

export function signIn(key: string): void {
  sessionStorage.setItem(ITEM, key);
  session.set({ key, refused: false });
}

export function signOut({ refused }: { refused: boolean }): void {
  sessionStorage.removeItem(ITEM);
  session.set({ key: null, refused });
}

/** A sign-in link has its key in the fragment, which is not sent to servers. This removes it from the address bar. */
export function takeKeyFromLink(): void {
  if (!location.hash.startsWith(LINK)) return;
  const key = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key") ?? "";
  history.replaceState(null, "", "#/");
  signIn(key);
}
