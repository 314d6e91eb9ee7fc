// Reads what a returned picture shows.
import sharp from 'sharp';

const COLOURS = { white: [255, 255, 255], black: [0, 0, 0], red: [255, 0, 0], green: [0, 128, 0], blue: [0, 0, 255], yellow: [255, 255, 0] };

/** Decodes a data URL, base64 text or bytes. */
export async function decode(picture) {
  const bytes = typeof picture === 'string' ? Buffer.from(picture.split(',').pop(), 'base64') : picture;
  const image = sharp(bytes, { limitInputPixels: false });
  const { format } = await image.metadata();
  const { data, info } = await image.removeAlpha().raw().toBuffer({ resolveWithObject: true });
  return {
    format,
    width: info.width,
    height: info.height,
    /** The name of the CSS colour at a pixel, or its components if it is none of the usual ones. */
    colour(x, y) {
      const found = [...data.subarray((y * info.width + x) * 3).subarray(0, 3)];
      const isNear = (known) => known.every((part, index) => Math.abs(part - found[index]) < 12);
      return Object.keys(COLOURS).find((name) => isNear(COLOURS[name])) ?? `rgb(${found})`;
    },
  };
}

export async function colourAt(picture, x = 450, y = 300) {
  return (await decode(picture)).colour(x, y);
}
