import { useLayoutEffect, useState } from "preact/hooks";

/** Listens for as long as the component is shown, with the `listener` of its first drawing. */
export function useWindow(type: keyof WindowEventMap, listener: (event: Event) => void): void {
  useLayoutEffect(() => {
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  }, [type]);
}

/** The part of the page's address from its `#`, as it is now. */
export function useAddress(): string {
  const [address, setAddress] = useState(location.hash);
  useWindow("hashchange", () => setAddress(location.hash));
  return address;
}
