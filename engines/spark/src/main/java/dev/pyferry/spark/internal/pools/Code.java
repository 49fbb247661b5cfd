package dev.pyferry.spark.internal.pools;

import dev.pyferry.BindingException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * A job's files, and the archive in which they travel. The archive has a numbered folder for each directory of the path,
 * and depends only on names and contents, so that its digest says whether anything has changed.
 */
public record Code(List<Path> directories, Map<String, byte[]> resources) {
    private static final long MAX_BYTES = 1L << 30;
    private static final LocalDateTime NO_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    public static byte[] resource(Class<?> anchor, String name) {
        try (InputStream in = anchor.getResourceAsStream(name)) {
            if (in == null) {
                throw new BindingException("There is no resource \"" + name + "\" for " + anchor.getName()
                        + ". A name without a leading slash is looked for in that class's package.");
            }
            return in.readAllBytes();
        } catch (IOException e) {
            throw new BindingException("Cannot read the resource \"" + name + "\": " + e, e);
        }
    }

    /** Reads the files as they are now. */
    public byte[] pack() {
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(archive)) {
            // Spark compresses what it broadcasts.
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (int i = 0; i < directories.size(); i++) {
                pack(directories.get(i), i + "/", zip, archive);
            }
            SortedMap<String, byte[]> sorted = new TreeMap<>(resources);
            for (Map.Entry<String, byte[]> resource : sorted.entrySet()) {
                begin(zip, directories.size() + "/" + resource.getKey());
                zip.write(resource.getValue());
            }
        } catch (IOException e) {
            throw new BindingException("Cannot read the files in " + directories + ": " + e, e);
        }
        return archive.toByteArray();
    }

    private void pack(Path directory, String folder, ZipOutputStream zip, ByteArrayOutputStream archive)
            throws IOException {
        List<Path> children;
        try (Stream<Path> listing = Files.list(directory)) {
            children = listing.sorted().toList();
        }
        for (Path child : children) {
            String name = String.valueOf(child.getFileName());
            if (name.startsWith(".") || name.equals("__pycache__")) {
                continue; // A hidden file, such as .env, often holds secrets.
            }
            if (Files.isRegularFile(child)) {
                if (archive.size() + Files.size(child) > MAX_BYTES) {
                    throw new BindingException("With " + child + ", the files in " + directories + " come to more than"
                            + " 1 GiB. Keep data that large elsewhere, or send it with spark-submit --files.");
                }
                begin(zip, folder + name);
                Files.copy(child, zip);
            } else if (Files.isDirectory(child)) {
                pack(child, folder + name + "/", zip, archive);
            }
        }
    }

    private static void begin(ZipOutputStream zip, String name) throws IOException {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(NO_TIME);
        zip.putNextEntry(entry);
    }

    public static String digest(byte[] archive) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(archive));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256", e);
        }
    }

    /** Writes an archive's files, and returns the directories of the path in their order. */
    static Path[] unpack(byte[] archive, Path target) throws IOException {
        Set<Path> path = new LinkedHashSet<>();
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(archive))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path name = Path.of(entry.getName());
                path.add(target.resolve(name.getName(0)));
                Files.createDirectories(target.resolve(name).getParent());
                Files.copy(zip, target.resolve(name));
            }
        }
        return path.toArray(Path[]::new);
    }
}
