/** The element of index.html with this id. */
export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

/** `tag.class` makes an element of that class. Strings become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const [tag, className] = selector.split('.');
  const made = document.createElement(tag as Tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** The children of a `<dl>`. */
export const definitions = (pairs: [term: string, value: string][]) =>
  pairs.map(([term, value]) => element('div', element('dt', term), element('dd', value)));
