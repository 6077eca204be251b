mod answers;
mod build;
mod generate;
mod oracle;
mod random;
