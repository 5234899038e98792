// The numbers that a model stores.
import * as z from 'zod/mini';

/** The kernels work in 32 bits, and square these. */
export const number = () => z.number().check(z.gte(-1e15), z.lte(1e15));
export const positive = () => number().check(z.positive());

/**
 * A mixture of Gaussians. A component's surprise at features x is c + |Wx + b|², with W lower triangular.
 * It is stored as c, and then for each row its b and its weights.
 */
export const mixtureSchema = z.array(z.array(number())).check(z.minLength(1), z.maxLength(64));

export type Mixture = z.infer<typeof mixtureSchema>;

export const hasFeatures = (mixture: Mixture, count: number) =>
  mixture.every(({ length }) => length === 1 + (count * (count + 3)) / 2);
