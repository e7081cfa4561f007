// How a story is offered. It has the default cover, and its title page carries the content notice.

/** @import { Listing } from "../../../web/types/screen.js" */

/** @type {Listing} */
export const listing = { showsContentNotice: true };
