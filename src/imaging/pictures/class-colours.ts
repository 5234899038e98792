// The colour of each class, in previews and on the page. Imports nothing, so that the page's script can use it.

export type Colour = readonly [red: number, green: number, blue: number];

const unknownColour: Colour = [128, 128, 128];

/** The first seven are Okabe and Ito's, which stay apart for the colour-blind. The others differ in lightness too. */
const colours = [
  0xe69f00, 0x0072b2, 0x009e73, 0xf0e442, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xffffff, 0x4b2a8f, 0xa6e07a, 0x7a1533,
  0xa0fff0, 0x5c4a00, 0xffc9c9, 0x00454a, 0xb060ff,
];

/** Give it all of a model's classes, in any order, so that each keeps its colour from frame to frame. `unknown` is grey. */
export function classColours(names: Iterable<string>): Map<string, Colour> {
  const taught = [...new Set(names)].filter((name) => name !== 'unknown').sort();
  const colourAt = (index: number): Colour => {
    const hex = colours[index % colours.length] as number;
    // Past the last colour they come round again, darker each time.
    const light = 0.6 ** Math.floor(index / colours.length);
    const channel = (shift: number) => Math.round(((hex >> shift) & 255) * light);
    return [channel(16), channel(8), channel(0)];
  };
  return new Map([...taught.map((name, index) => [name, colourAt(index)] as const), ['unknown', unknownColour]]);
}
