import Big from "big.js";

export type Decimal = Big;

/** In strict mode big.js refuses to take or to become a float. */
export const Decimal = Object.assign(Big(), { strict: true, DP: 30 });

export const sum = (values: (Decimal | string)[]): Decimal =>
  values.reduce<Decimal>((total, value) => total.plus(value), Decimal("0"));

export const least = (one: Decimal | string, other: Decimal | string): Decimal =>
  Decimal(Decimal(one).lt(other) ? one : other);

export const greatest = (one: Decimal | string, other: Decimal | string): Decimal =>
  Decimal(Decimal(one).gt(other) ? one : other);

/** Rounded up, so that what is refused never reads as if it fitted. */
export const inCents = (usd: Decimal | string): string => Decimal(usd).toFixed(2, Decimal.roundUp);

/** For a figure that came of a division. */
export const rounded = (value: Decimal): string =>
  (value.abs().gte("1") ? value.round(8) : value.prec(8).round(18)).toFixed();
