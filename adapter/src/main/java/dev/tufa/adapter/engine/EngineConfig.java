package dev.tufa.adapter.engine;

import dev.tufa.streaming.memory.MemoryPool;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/**
 * How to open an engine.
 *
 * @param data the data folder; null to keep everything in memory
 * @param model a model in Calcite's JSON format, whose streams, detectors and functions are set up
 * @param properties a file of {@code kylin.query.udf.NAME=CLASS} lines
 * @param lib a folder of jars with users' classes
 * @param externalUrl where people reach the console, for the links in sinks' messages
 * @param queryMemory what queries may hold before they spill; by default one pool for the process
 */
public record EngineConfig(
    @Nullable Path data,
    @Nullable Path model,
    @Nullable Path properties,
    @Nullable Path lib,
    InstantSource clock,
    @Nullable URI externalUrl,
    MemoryPool queryMemory) {
  public static EngineConfig inMemory() {
    return new EngineConfig(
        null, null, null, null, InstantSource.system(), null, MemoryPool.QUERIES);
  }

  public EngineConfig withData(@Nullable Path folder) {
    return new EngineConfig(folder, model, properties, lib, clock, externalUrl, queryMemory);
  }

  public EngineConfig withModel(@Nullable Path file) {
    return new EngineConfig(data, file, properties, lib, clock, externalUrl, queryMemory);
  }

  public EngineConfig withProperties(@Nullable Path file) {
    return new EngineConfig(data, model, file, lib, clock, externalUrl, queryMemory);
  }

  public EngineConfig withLib(@Nullable Path folder) {
    return new EngineConfig(data, model, properties, folder, clock, externalUrl, queryMemory);
  }

  public EngineConfig withClock(InstantSource source) {
    return new EngineConfig(data, model, properties, lib, source, externalUrl, queryMemory);
  }

  public EngineConfig withExternalUrl(@Nullable URI url) {
    return new EngineConfig(data, model, properties, lib, clock, url, queryMemory);
  }

  public EngineConfig withQueryMemory(MemoryPool pool) {
    return new EngineConfig(data, model, properties, lib, clock, externalUrl, pool);
  }
}
