import * as z from "zod";
import { MAX_CONTENT_LENGTH, MAX_QUERY_LENGTH, MAX_TITLE_LENGTH } from "./types.ts";

export const id = z.string().trim().min(1).max(100);
export const version = z.int().min(1).max(1e9);
export const title = z.string().trim().min(1).max(MAX_TITLE_LENGTH);
export const content = z.string().max(MAX_CONTENT_LENGTH);
export const query = z.string().trim().max(MAX_QUERY_LENGTH);
