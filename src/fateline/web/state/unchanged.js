// Puts back the parts of a view that a scene frame leaves out because they have not changed.

/** @import { SceneUpdate, Snapshot } from "../types/protocol.js" */

/**
 * @param {SceneUpdate} update
 * @param {Snapshot} before The last snapshot that the same socket delivered.
 * @returns {Snapshot}
 */
export function restored({ snapshot, kept }, before) {
  const { scene } = snapshot;
  let kindView = scene.view.kindView;
  for (const path of kept) kindView = copied(path.split("."), before.scene.view.kindView, kindView);
  return { ...snapshot, scene: { ...scene, view: { ...scene.view, kindView } } };
}

/**
 * @param {string[]} path
 * @param {unknown} from
 * @param {unknown} into
 * @returns {unknown}
 */
function copied([key, ...rest], from, into) {
  if (key === undefined) return from;
  return { ...Object(into), [key]: copied(rest, Object(from)[key], Object(into)[key]) };
}
