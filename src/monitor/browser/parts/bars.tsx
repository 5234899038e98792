/** `colour` is as CSS writes it, and `share` runs from 0 to 1. */
export function Bars({ rows }: { rows: { name: string; share: number; value: string; colour: string }[] }) {
  return (
    <dl class="bars">
      {rows.map(({ name, share, value, colour }) => (
        <div key={name} style={{ '--tone': colour, '--share': `${100 * Math.max(0, Math.min(1, share))}%` }}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
