package dev.tufa.streaming.join;

/**
 * A column of each side, with the same stored form, that must be equal.
 *
 * @param asInGroups whether NULL matches NULL and NaN matches NaN, which under {@code =} match
 *     nothing
 */
public record JoinKey(int left, int right, boolean asInGroups) {}
