package dev.tufa.adapter.catalog;

import dev.tufa.adapter.relation.Relation;
import dev.tufa.storage.log.Layout;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an object would be after a change in place.
 *
 * @param layout its log's next columns; null if they stay
 */
public record Foreseen(Relation relation, Set<String> dependencies, @Nullable Layout layout) {}
