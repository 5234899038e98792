// Colours go by their names in the style sheet.

export const colourOf = (name: string) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** The style that gives an element and its parts this colour. */
export const toned = (name: string) => ({ '--tone': `var(--${name})` });

const gradeColours = ['good', 'busy', 'warn', 'violet', 'chosen', 'accent', 'salient', 'dim'];

export const gradeColour = (grades: string[], grade: string) =>
  grade === 'reject' ? 'bad' : (gradeColours.at(grades.indexOf(grade) % gradeColours.length) as string);
