package dev.tufa.storage.store;

import dev.tufa.storage.log.Layout;
import org.jspecify.annotations.Nullable;

/**
 * A new definition for an entry that keeps its log.
 *
 * @param layout the log's columns from now on; null to leave them
 * @param derived for a job that warms up anew, as in {@link Store#put}; null to keep its state
 */
public record Revision(
    CatalogEntry entry,
    Definition definition,
    @Nullable Layout layout,
    @Nullable LogSpec derived) {}
