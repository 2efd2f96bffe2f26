package dev.tufa.formats.parquet;

import com.github.luben.zstd.Zstd;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;
import org.xerial.snappy.Snappy;

/** Packs and unpacks pages. */
final class Codec {
  private Codec() {}

  static byte[] unpack(CompressionCodec codec, byte[] packed, int size) throws IOException {
    byte[] plain =
        size == 0
            ? new byte[0]
            : switch (codec) {
              case UNCOMPRESSED -> packed;
              case SNAPPY ->
                  Snappy.uncompressedLength(packed) == size
                      ? Snappy.uncompress(packed)
                      : new byte[0];
              case ZSTD -> Zstd.decompress(packed, size);
              case LZ4_RAW -> LZ4Factory.safeInstance().safeDecompressor().decompress(packed, size);
              case GZIP -> read(new GZIPInputStream(new ByteArrayInputStream(packed)), size);
              case BROTLI -> read(new BrotliInputStream(new ByteArrayInputStream(packed)), size);
              case LZ4, LZO ->
                  throw new TufaException(
                      ErrorCode.UNSUPPORTED,
                      "Its pages are packed with Hadoop's %s. Write it with snappy, zstd, gzip, brotli or lz4_raw."
                          .formatted(codec));
            };
    if (plain.length != size) {
      throw new IOException("a page is not of the size that it states");
    }
    return plain;
  }

  /** Asks for a byte more, so that the stream reaches its end and checks its sum. */
  private static byte[] read(InputStream stream, int size) throws IOException {
    try (stream) {
      return stream.readNBytes(size + 1);
    }
  }

  static byte[] pack(CompressionCodec codec, byte[] plain) throws IOException {
    return switch (codec) {
      case SNAPPY -> Snappy.compress(plain);
      case ZSTD -> Zstd.compress(plain);
      case GZIP -> {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
          out.write(plain);
        }
        yield packed.toByteArray();
      }
      case UNCOMPRESSED -> plain;
      default -> throw new IllegalArgumentException(codec.name());
    };
  }
}
