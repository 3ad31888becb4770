/** How a kind of channel describes itself to guided set-up. Its settings' schemas say the rest. */
export interface Guide<Key extends string = string> {
  title: string;
  /** What to do on the platform first. */
  help: string;
  /** The settings to ask for, in this order. */
  questions: { [key in Key]?: Question };
  /** Nobody can pair as the owner there. */
  ownerless?: true;
}

export interface Question {
  label: string;
  example?: string;
  /** Where a secret is usually kept. Default: `CHANNEL_KEY`, in capitals. */
  variable?: string;
  /** An empty answer will not do, although the config can leave it out. */
  needed?: boolean;
  /** Nobody needs to know it, so an empty answer gets 32 random bytes in hex. */
  random?: true;
}
