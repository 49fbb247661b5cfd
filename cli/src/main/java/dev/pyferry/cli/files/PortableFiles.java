package dev.pyferry.cli.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclFileAttributeView;

/** The operations on the user's files that work differently on Windows. */
final class PortableFiles {
    private static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

    private PortableFiles() {}

    /** Gives {@code to} the permissions of {@code from}. */
    static void copyPermissions(Path from, Path to) throws IOException {
        if (WINDOWS) {
            Files.getFileAttributeView(to, AclFileAttributeView.class)
                    .setAcl(Files.getFileAttributeView(from, AclFileAttributeView.class)
                            .getAcl());
        } else {
            Files.setPosixFilePermissions(to, Files.getPosixFilePermissions(from));
        }
    }

    /** Makes a file readable under a second name, and returns that name. Deleting the name leaves the file as it was. */
    static Path alias(Path name, Path file) throws IOException {
        if (!WINDOWS) {
            return Files.createSymbolicLink(name, file.toAbsolutePath());
        }
        // On Windows a symbolic link needs a privilege, so a hard link is used. A read-only file is copied instead,
        // because deleting a hard link to it would clear the read-only attribute that the two names share.
        if (Files.isWritable(file)) {
            try {
                return Files.createLink(name, file.toRealPath());
            } catch (FileSystemException e) {
                // A hard link cannot lead to another drive, so that file is copied too.
            }
        }
        try (InputStream in = Files.newInputStream(file)) {
            Files.copy(in, name);
        }
        return name;
    }
}
