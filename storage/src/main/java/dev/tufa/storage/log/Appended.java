package dev.tufa.storage.log;

/**
 * Where an append's rows went.
 *
 * @param repeats the rows that were left out because they repeat the log's unique key
 */
public record Appended(long firstOffset, long endOffset, long clock, long repeats) {}
